#include "plugins/devices/gpus/gpu_annotation.h"

#include <algorithm>

#include "plugins/devices/gpus/gpu_request.h"
#include "syntax/json_parser.h"
#include "syntax/json_writer.h"

namespace stowage {
namespace {

constexpr std::string_view kKoordGpuMemory = "koordinator.sh/gpu-memory";

GpuShare DecodeCardShare(Field entry) {
  int64_t percent = 0;
  for (const std::string_view name : {kKoordGpuCore, kKoordGpuMemoryRatio}) {
    const Field amount = entry["resources"][name];
    percent = std::max(percent, amount.AsQuantity().value_or(Quantity()).Units());
    if (percent > kWholeGpu) amount.Reject("is {}; a card has {}", percent, kWholeGpu);
  }
  // An entry that does not say how much of the card it takes may take all of it.
  return {.index = entry["minor"].Required().Int32(0).value_or(0),
          .percent = percent == 0 ? kWholeGpu : static_cast<int32_t>(percent)};
}

const NodeDevices::Device* FindGpu(const NodeDevices* devices, int32_t index) {
  if (!devices) return nullptr;
  const auto found = std::ranges::find_if(
      devices->devices, [&](const NodeDevices::Device& each) { return each.type == "gpu" && each.minor == index; });
  return found == devices->devices.end() ? nullptr : &*found;
}

// Most cards have no Device, and every GPU pod comes this way, so these entries are not built member by member.
void AppendBareEntry(std::string& text, int32_t index, std::string_view percent) {
  text.append(R"({"minor":)").append(std::to_string(index));
  text.append(R"(,"resources":{"koordinator.sh/gpu-core":")").append(percent);
  text.append(R"(","koordinator.sh/gpu-memory-ratio":")").append(percent).append(R"("}})");
}

std::string DescribedEntry(const NodeDevices::Device& gpu, int32_t percent) {
  JsonWriter json;
  json.BeginObject().Member("minor", gpu.minor);
  if (!gpu.id.empty()) json.Member("id", gpu.id);
  json.BeginObject("resources");
  json.Member(kKoordGpuCore, std::to_string(percent)).Member(kKoordGpuMemoryRatio, std::to_string(percent));
  if (const __int128_t bytes = gpu.resources.Amount(kKoordGpuMemory); bytes > 0) {
    json.Member(kKoordGpuMemory, FormatAmount(kMemory, static_cast<int64_t>(bytes * percent / kWholeGpu)));
  }
  return json.EndObject().EndObject().Take();
}

}  // namespace

Result<std::vector<GpuShare>> ReadGpuShares(std::string_view annotation) {
  JsonParser parser;
  STOWAGE_ASSIGN(const Document* document, parser.Parse(annotation, kDeviceAllocatedAnnotation));
  std::vector<GpuShare> shares = DecodeEach(Field(*document)["gpu"], DecodeCardShare);
  STOWAGE_TRY(document->Status());
  return shares;
}

std::string WriteGpuShares(std::span<const int32_t> gpus, int32_t percent, const NodeDevices* devices) {
  constexpr size_t kBareEntryBytes = 112;
  std::string text;
  text.reserve(gpus.size() * kBareEntryBytes);
  text += R"({"gpu":[)";
  for (const int32_t index : gpus) {
    if (index != gpus[0]) text += ',';
    if (const NodeDevices::Device* gpu = FindGpu(devices, index)) {
      text += DescribedEntry(*gpu, percent);
    } else {
      AppendBareEntry(text, index, std::to_string(percent));
    }
  }
  text += "]}";
  return text;
}

}  // namespace stowage
