#include "plugins/devices/gpus/gpu_annotation.h"

#include <fmt/compile.h>

#include <algorithm>

#include "syntax/json_parser.h"
#include "syntax/json_writer.h"

namespace stowage {
namespace {

int32_t DecodePercentOfCard(Field amount) {
  const int64_t percent = amount.AsQuantity().value_or(Quantity()).Units();
  if (percent > kWholeGpu) amount.Reject("is {}; a card has {}", percent, kWholeGpu);
  return static_cast<int32_t>(std::min<int64_t>(percent, kWholeGpu));
}

GpuShare DecodeCardShare(Field entry) {
  const Field resources = entry["resources"];
  GpuAmounts amounts{.core = DecodePercentOfCard(resources[kKoordGpuCore]),
                     .ratio = DecodePercentOfCard(resources[kKoordGpuMemoryRatio]),
                     .bytes = resources[kKoordGpuMemory].AsQuantity().value_or(Quantity()).Units()};
  // An entry that does not say how much of the card it takes may take all of it.
  if (amounts == GpuAmounts()) amounts.core = kWholeGpu;
  if (amounts.ratio == 0 && amounts.bytes == 0) amounts.ratio = amounts.core;
  return {.index = entry["minor"].Required().Int32(0).value_or(0), .amounts = amounts};
}

const NodeDevices::Device* FindGpu(const NodeDevices* devices, int32_t index) {
  if (!devices) return nullptr;
  const auto found = std::ranges::find_if(
      devices->devices, [&](const NodeDevices::Device& each) { return each.type == "gpu" && each.minor == index; });
  return found == devices->devices.end() ? nullptr : &*found;
}

// Every GPU pod comes this way, so the entry is not built member by member.
void AppendEntry(fmt::memory_buffer& text, const GpuShare& share, const NodeDevices::Device* gpu) {
  const auto out = fmt::appender(text);
  const auto [core, ratio, bytes] = share.amounts;
  fmt::format_to(out, FMT_COMPILE(R"({{"minor":{})"), share.index);
  if (gpu && !gpu->id.empty()) fmt::format_to(out, R"(,"id":{})", JsonWriter().Value(gpu->id).Take());
  text.append(std::string_view(R"(,"resources":{)"));
  // koordlet limits compute only where this is written.
  if (core > 0) fmt::format_to(out, FMT_COMPILE(R"("{}":"{}",)"), kKoordGpuCore, core);
  fmt::format_to(out, FMT_COMPILE(R"("{}":"{}")"), kKoordGpuMemoryRatio, ratio);
  if (bytes > 0) fmt::format_to(out, R"(,"{}":"{}")", kKoordGpuMemory, FormatAmount(kMemory, bytes));
  text.append(std::string_view("}}"));
}

}  // namespace

Result<std::vector<GpuShare>> ReadGpuShares(std::string_view annotation) {
  JsonParser parser;
  STOWAGE_ASSIGN(const Document* document, parser.Parse(annotation, kDeviceAllocatedAnnotation));
  std::vector<GpuShare> shares = DecodeEach(Field(*document)["gpu"], DecodeCardShare);
  STOWAGE_TRY(document->Status());
  return shares;
}

std::string WriteGpuShares(std::span<const GpuShare> shares, const NodeDevices* devices) {
  fmt::memory_buffer text;
  text.append(std::string_view(R"({"gpu":[)"));
  for (const GpuShare& share : shares) {
    if (&share != shares.data()) text.push_back(',');
    AppendEntry(text, share, FindGpu(devices, share.index));
  }
  text.append(std::string_view("]}"));
  return fmt::to_string(text);
}

}  // namespace stowage
