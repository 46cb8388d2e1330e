#include "report/parts.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "schedule/pod_lookup.h"

namespace stowage {

std::vector<std::string> KeysOf(const Cluster& cluster, std::span<const PodId> pods) {
  std::vector<std::string> keys;
  keys.reserve(pods.size());
  for (const PodId pod : pods) keys.push_back(cluster.pod(pod).meta.Key());
  return keys;
}

std::vector<std::string> SortedKeys(const Cluster& cluster, std::span<const PodId> pods) {
  std::vector<std::string> keys = KeysOf(cluster, pods);
  std::ranges::sort(keys);
  return keys;
}

std::string JoinSome(const std::vector<std::string>& names, size_t shown) {
  if (names.size() <= shown + 1) return Join(names, ", ");
  return fmt::format("{} and {} more", Join(std::span(names).first(shown), ", "), names.size() - shown);
}

std::string SuggestPart(std::string_view name, const std::set<std::string_view>& known, std::string otherwise) {
  const auto whole =
      std::ranges::find_if(known, [&](std::string_view each) { return each.find(name) != std::string_view::npos; });
  if (whole != known.end()) otherwise = fmt::format("; did you mean \"{}\"?", *whole);
  return Suggest(name, std::vector(known.begin(), known.end()), otherwise);
}

std::vector<std::string> NamesByWorkload(const Cluster& cluster, std::span<const PodId> pods) {
  std::vector<std::string> names;
  for (const WorkloadPods& group : GroupByWorkload(cluster, pods)) {
    names.push_back(group.pods.size() == 1 ? cluster.pod(group.pods[0]).meta.Key()
                                           : fmt::format("{} ({} pods)", group.workload.Key(), group.pods.size()));
  }
  return names;
}

std::string PoolTitle(std::string_view pool) { return std::string(pool.empty() ? "(no pool)" : pool); }

std::string FormatShare(double percent) { return fmt::format("{:.0f}%", std::round(percent)); }

std::string FormatCost(double cost) { return cost > 0 && cost < 0.005 ? "<0.01" : fmt::format("{:.2f}", cost); }

void WriteAllocation(const ObjectMeta& pod, const Allocation* allocation, JsonWriter& json) {
  if (!allocation) return;
  for (const auto& part : allocation->parts()) part->WriteJson(pod, json);
}

std::string DescribeAllocation(const Allocation* allocation) {
  if (!allocation) return "";
  std::vector<std::string> parts;
  for (const auto& part : allocation->parts()) {
    if (std::string text = part->Describe(); !text.empty()) parts.push_back(std::move(text));
  }
  return Join(parts, "; ");
}

}  // namespace stowage
