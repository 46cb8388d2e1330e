#include "rehearsal/drill_namespace.h"

#include <set>
#include <string>

#include "base/text.h"

namespace stowage {
namespace {

void NoteUntriedWorkloads(const Rehearsal& rehearsal, const DrainOutcome& drained, DrillResult& result) {
  const Cluster& cluster = rehearsal.cluster();
  std::set<std::string> listed;
  for (const auto* list : {&result.workloads, &result.unknown}) {
    for (const Shortfall& each : *list) listed.insert(each.kind + " " + each.name);
  }
  for (const BlockedEviction& blocked : drained.blocked) {
    const ObjectMeta& blocker = cluster.pod(blocked.pod).meta;
    if (blocker.ns == result.ns || blocker.Controller()) continue;
    for (const PodId pod : cluster.PodsOn(blocked.node)) {
      if (cluster.pod(pod).meta.ns != result.ns || cluster.pod(pod).BelongsToNode() || !rehearsal.state(pod).IsActive())
        continue;
      const Owner* top = &rehearsal.owner(rehearsal.state(pod).owner);
      while (top->parent) top = &rehearsal.owner(*top->parent);
      if (top->kind == "Pod" || !listed.insert(top->Title()).second) continue;
      result.unknown.push_back({top->kind, top->Key(), ReplicasOf(*top), top->totals.running,
                                fmt::format("{} has no controller and blocks {}, so no pod is evicted from there",
                                            blocker.Key(), cluster.nodes().NameOf(blocked.node))});
    }
  }
}

}  // namespace

void KeepToNamespace(Rehearsal& rehearsal, const DrainOutcome& drained, DrillResult& result) {
  const auto is_foreign = [prefix = result.ns + "/"](const std::string& key) { return !key.starts_with(prefix); };
  for (auto* list : {&result.workloads, &result.unknown, &result.down_until_replaced})
    std::erase_if(*list, [&](const Shortfall& each) { return is_foreign(each.name); });
  std::erase_if(result.under_budget, [&](const DrillResult::Breach& each) { return is_foreign(each.budget); });
  if (std::erase_if(result.blocked, [&](const DrillResult::Blocked& each) { return is_foreign(each.pod); }) > 0)
    rehearsal.warnings.insert("pods of other namespaces block the drain; leave out -n to see them");
  NoteUntriedWorkloads(rehearsal, drained, result);
}

}  // namespace stowage
