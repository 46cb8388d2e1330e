#include "schedule/pod_lookup.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"

namespace stowage {
namespace {

std::string_view WithoutPodKind(std::string_view name) {
  for (const std::string_view kind : {"pod/", "pods/", "po/"}) {
    if (name.starts_with(kind)) return name.substr(kind.size());
  }
  return name;
}

// For a name below the top owner, such as that of an operator's StatefulSet or of a CronJob's Job.
Result<std::vector<PodId>> PodsOfControllerNamed(const Cluster& cluster, std::span<const PodId> pods,
                                                 std::string_view name, std::string_view ns) {
  std::map<WorkloadName, std::vector<PodId>> by_controller;
  std::set<WorkloadName> known;
  for (const PodId pod : pods) {
    const ObjectMeta& meta = cluster.pod(pod).meta;
    const OwnerReference* owner = meta.Controller();
    if (owner && name.ends_with(owner->name))
      by_controller[*known.insert({meta.ns, owner->name, owner->kind}).first].push_back(pod);
  }
  STOWAGE_ASSIGN(const std::optional<WorkloadName> meant, MatchWorkloadName(name, ns, known));
  return meant ? by_controller[*meant] : std::vector<PodId>();
}

}  // namespace

Result<PodId> LookUpPod(const Cluster& cluster, std::string_view name) {
  if (const std::optional<PodId> exact = cluster.FindPod(name)) return *exact;
  name = WithoutPodKind(name);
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

Result<std::vector<PodId>> LookUpPods(const Cluster& cluster, std::string_view name, std::string_view ns) {
  const std::string_view bare = cluster.FindPod(name) ? name : WithoutPodKind(name);
  const bool takes_namespace = !ns.empty() && !Contains(bare, '/') && !cluster.FindPod(name);
  const Result<PodId> pod = LookUpPod(cluster, takes_namespace ? ObjectKey(ns, bare) : std::string(bare));
  if (pod) return std::vector{*pod};

  std::vector<PodId> unfinished = cluster.AllPods();
  std::erase_if(unfinished, [&](PodId id) { return cluster.pod(id).IsFinished(); });
  const std::vector<WorkloadPods> groups = GroupByWorkload(cluster, unfinished);
  std::set<WorkloadName> known;
  for (const WorkloadPods& group : groups) known.insert(group.workload);
  const Result<std::optional<WorkloadName>> meant = MatchWorkloadName(name, ns, known);
  if (meant && *meant) return std::ranges::find(groups, **meant, &WorkloadPods::workload)->pods;
  if (!pod.error().message.starts_with("there is no pod")) return Fail(pod.error());
  if (!meant) return Fail(meant.error());
  if (auto owned = PodsOfControllerNamed(cluster, unfinished, name, ns); !owned || !owned->empty()) return owned;

  std::set<WorkloadName> stored;
  for (const auto& [key, each] : cluster.objects().All<Workload>())
    stored.insert({each.meta.ns, each.meta.name, each.kind});
  if (const auto idle = MatchWorkloadName(name, ns, stored).value_or(std::nullopt); idle && idle->kind != "ReplicaSet")
    return Fail("{} has no pod; `stowage capacity --workload {}` says whether one would fit", idle->Title(),
                idle->Key());
  const std::string suggestion = SuggestWorkloadName(name, known);
  if (suggestion.empty()) return Fail(pod.error());
  return Fail("there is no pod or workload {}{}{}", name, takes_namespace ? fmt::format(" in {}", ns) : "", suggestion);
}

std::vector<WorkloadPods> GroupByWorkload(const Cluster& cluster, std::span<const PodId> pods) {
  std::vector<WorkloadPods> groups;
  FlatMap<std::string, size_t> positions;
  for (const PodId pod : pods) {
    WorkloadName workload = TopOwnerOf(cluster.pod(pod), cluster.objects());
    const auto [entry, is_new] = positions.try_emplace(workload.Title(), groups.size());
    if (is_new) groups.push_back({std::move(workload)});
    groups[entry->second].pods.push_back(pod);
  }
  return groups;
}

}  // namespace stowage
