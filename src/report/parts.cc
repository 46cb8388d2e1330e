#include "report/parts.h"

#include <algorithm>

#include "base/text.h"

namespace stowage {

std::vector<std::string> SortedKeys(const Cluster& cluster, std::span<const PodId> pods) {
  std::vector<std::string> keys;
  keys.reserve(pods.size());
  for (const PodId pod : pods) keys.push_back(cluster.pod(pod).meta.Key());
  std::ranges::sort(keys);
  return keys;
}

std::string JoinSome(const std::vector<std::string>& names, size_t shown) {
  if (names.size() <= shown + 1) return Join(names, ", ");
  return fmt::format("{} and {} more", Join(std::span(names).first(shown), ", "), names.size() - shown);
}

void WriteAllocation(const Allocation* allocation, JsonWriter& json) {
  if (!allocation) return;
  if (!allocation->gpus.empty()) json.ArrayMember("gpus", allocation->gpus);
  if (!allocation->cpus.empty()) {
    json.BeginObject("cpus");
    for (const auto& [core, pieces] : allocation->cpus) json.Member(std::to_string(core), pieces);
    json.EndObject();
  }
  if (allocation->volumes.empty()) return;
  json.BeginArray("volumes");
  for (const AssumedVolume& promise : allocation->volumes) {
    json.BeginObject().Member("claim", promise.claim_key);
    promise.volume_name.empty() ? json.Member("provisioned", true) : json.Member("volume", promise.volume_name);
    json.EndObject();
  }
  json.EndArray();
}

std::string DescribeAllocation(const Allocation* allocation) {
  if (!allocation) return "";
  std::vector<std::string> gpus, cpus, parts;
  for (const int32_t gpu : allocation->gpus) gpus.push_back(std::to_string(gpu));
  for (const auto& [core, pieces] : allocation->cpus) cpus.push_back(fmt::format("{}:{}", core, pieces));
  if (!gpus.empty()) parts.push_back("GPU " + Join(gpus, ","));
  if (!cpus.empty()) parts.push_back("cores " + Join(cpus, ","));
  for (const AssumedVolume& promise : allocation->volumes) {
    parts.push_back(promise.volume_name.empty() ? "a new volume" : "volume " + promise.volume_name);
  }
  return Join(parts, "; ");
}

}  // namespace stowage
