#include "plugins/cpus/pin_record.h"

#include <map>

#include "base/text.h"
#include "model/resources.h"
#include "plugins/cpus/cpu_set.h"
#include "syntax/json_writer.h"

namespace stowage {
namespace {

std::string ExactPieces(const PinnedCores& pin, int64_t base) {
  JsonWriter json;
  json.BeginObject().Member("shareBase", base).BeginObject("cores");
  for (const auto& [core, pieces] : pin) json.Member(std::to_string(core), pieces);
  return json.EndObject().EndObject().Take();
}

std::string ResourceStatus(const PinnedCores& pin, int64_t memory, const NodeCores& node) {
  std::vector<int32_t> cores;
  std::map<int32_t, int64_t> millicores_by_zone;
  for (const auto& [core, pieces] : pin) {
    cores.push_back(core);
    millicores_by_zone[node.ZoneOf(core)] += pieces * 1000 / node.sharing.base;
  }
  JsonWriter json;
  json.BeginObject().Member("cpuset", FormatCpuSet(cores));
  if (node.zones.empty()) return json.EndObject().Take();
  json.BeginArray("numaNodeResources");
  for (const auto& [zone, millicores] : millicores_by_zone) {
    json.BeginObject().Member("node", zone).BeginObject("resources").Member(kCpu, FormatAmount(kCpu, millicores));
    if (millicores_by_zone.size() == 1 && memory > 0) json.Member(kMemory, FormatAmount(kMemory, memory));
    json.EndObject().EndObject();
  }
  return json.EndArray().EndObject().Take();
}

}  // namespace

void CpuAllocation::WriteJson(const ObjectMeta& /*pod*/, JsonWriter& json) const {
  json.BeginObject("cpus");
  for (const auto& [core, pieces] : cores) json.Member(std::to_string(core), pieces);
  json.EndObject();
}

std::string CpuAllocation::Describe() const {
  std::vector<std::string> parts;
  parts.reserve(cores.size());
  for (const auto& [core, pieces] : cores) parts.push_back(fmt::format("{}:{}", core, pieces));
  return "cores " + Join(parts, ",");
}

std::vector<Label> RecordPin(const PinnedCores& pin, int64_t memory, const NodeCores& node) {
  return {{std::string(kResourceStatusAnnotation), ResourceStatus(pin, memory, node)},
          {std::string(kCpusAnnotation), ExactPieces(pin, node.sharing.base)}};
}

}  // namespace stowage
