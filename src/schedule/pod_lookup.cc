#include "schedule/pod_lookup.h"

#include "base/text.h"

namespace stowage {

Result<PodId> LookUpPod(const Cluster& cluster, std::string_view name) {
  if (const std::optional<PodId> exact = cluster.FindPod(name)) return *exact;
  if (name.starts_with("pod/")) name.remove_prefix(4);  // As `kubectl get -o name` prints it.
  std::vector<std::string> keys;
  std::vector<std::string> namesakes;
  for (const PodId id : cluster.AllPods()) {
    keys.push_back(cluster.pod(id).meta.Key());
    if (cluster.pod(id).meta.name == name) namesakes.push_back(keys.back());
  }
  if (namesakes.size() == 1) return *cluster.FindPod(namesakes[0]);
  if (namesakes.size() > 1) return Fail("several pods are named {}; choose one of {}", name, Join(namesakes, ", "));
  if (keys.empty()) return Fail("there is no pod {}: the input has no pods", name);
  return Fail("there is no pod {}{}", name, Suggest(name, std::vector<std::string_view>(keys.begin(), keys.end())));
}

}  // namespace stowage
