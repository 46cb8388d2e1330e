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

void WriteGrant(const Grant* grant, JsonWriter& json) {
  if (!grant) return;
  if (!grant->gpus.empty()) json.ArrayMember("gpus", grant->gpus);
  if (!grant->cpus.empty()) {
    json.BeginObject("cpus");
    for (const auto& [core, pieces] : grant->cpus) json.Member(std::to_string(core), pieces);
    json.EndObject();
  }
  if (grant->volumes.empty()) return;
  json.BeginArray("volumes");
  for (const VolumePromise& promise : grant->volumes) {
    json.BeginObject().Member("claim", promise.claim_key);
    promise.volume_name.empty() ? json.Member("provisioned", true) : json.Member("volume", promise.volume_name);
    json.EndObject();
  }
  json.EndArray();
}

std::string DescribeGrant(const Grant* grant) {
  if (!grant) return "";
  std::vector<std::string> gpus, cpus, parts;
  for (const int32_t card : grant->gpus) gpus.push_back(std::to_string(card));
  for (const auto& [core, pieces] : grant->cpus) cpus.push_back(fmt::format("{}:{}", core, pieces));
  if (!gpus.empty()) parts.push_back("GPU " + Join(gpus, ","));
  if (!cpus.empty()) parts.push_back("cores " + Join(cpus, ","));
  for (const VolumePromise& promise : grant->volumes) {
    parts.push_back(promise.volume_name.empty() ? "a new volume" : "volume " + promise.volume_name);
  }
  return Join(parts, "; ");
}

}  // namespace stowage
