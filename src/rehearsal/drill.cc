#include "rehearsal/drill.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "base/text.h"
#include "gangs/gang.h"
#include "rehearsal/drill_namespace.h"
#include "rehearsal/drill_remedies.h"
#include "rehearsal/eviction.h"
#include "rehearsal/obstacles.h"

namespace stowage {
namespace {

bool IsModelledKind(std::string_view kind) {
  constexpr std::string_view kKinds[] = {"Pod", "ReplicaSet", "ReplicationController", "StatefulSet", "DaemonSet",
                                         "Job", "Node"};
  return Contains(kKinds, kind);
}

// The owner whose template a workload's replacements come from, if there is just one.
const Workload* TemplateHolderOf(const Rehearsal& rehearsal, OwnerId workload) {
  for (const OwnerId member : rehearsal.FamilyOf(workload)) {
    const Owner& owner = rehearsal.owner(member);
    if (owner.HasTemplate() && !owner.pods.empty()) return owner.stored;
  }
  return nullptr;
}

std::optional<PodId> NewestPodOf(const Rehearsal& rehearsal, OwnerId workload) {
  const std::vector<OwnerId> family = rehearsal.FamilyOf(workload);
  for (size_t i = family.size(); i-- > 0;) {
    const std::vector<PodId>& pods = rehearsal.owner(family[i]).pods;
    if (!pods.empty()) return pods.back();
  }
  return std::nullopt;
}

class DrillRunner {
 public:
  explicit DrillRunner(const DrillPlayer& player) : player_(player) {}

  DrillFindings Run(const Drill& drill) {
    Rehearsal rehearsal(player_.baseline());
    const DrainOutcome drained = player_.Play(rehearsal, drill, {});
    const Cluster& cluster = rehearsal.cluster();
    DrillFindings findings{
        {.name = drill.name, .ns = drill.ns, .rounds = drained.rounds, .nodes_drained = drained.nodes_drained}};
    DrillResult& result = findings.result;
    for (const NodeId node : drill.nodes) result.nodes.push_back(cluster.nodes().NameOf(node));
    for (const BlockedEviction& each : drained.blocked) {
      result.blocked.push_back({cluster.nodes().NameOf(each.node), cluster.pod(each.pod).meta.Key(),
                                each.budget ? std::optional(cluster.budgets()[*each.budget].meta.Key()) : std::nullopt,
                                each.reason});
    }
    for (const OwnerId workload : rehearsal.ChangedWorkloads()) {
      if (!BelongsToNodes(rehearsal, workload)) Judge(rehearsal, workload, drill, findings);
    }
    NoteBreaches(rehearsal, result);
    if (!drill.ns.empty()) KeepToNamespace(rehearsal, drained, result);
    for (auto* list : {&result.workloads, &result.unknown, &result.down_until_replaced})
      std::ranges::sort(*list, IsWorse);
    result.warnings.assign(rehearsal.warnings.begin(), rehearsal.warnings.end());
    return findings;
  }

 private:
  static void Judge(Rehearsal& rehearsal, OwnerId id, const Drill& drill, DrillFindings& findings) {
    const Owner& owner = rehearsal.owner(id);
    if (owner.fewest_running >= owner.running_before) return;
    Shortfall entry{owner.kind, owner.Key(), ReplicasOf(owner), RunningAfter(drill, rehearsal, id)};
    entry.running_before = owner.running_before;
    const std::optional<PodId> newest = NewestPodOf(rehearsal, id);
    const std::optional<Gang> gang = newest ? GangOf(rehearsal.cluster(), *newest) : std::nullopt;
    if (entry.running < owner.running_before) {
      Obstacle obstacle =
          owner.totals.running < owner.running_before
              ? FindObstacle(rehearsal, id)
              : Obstacle{Obstacle::Kind::kNotStarted,
                         "its new pods come back to the drained node, by their nodeName or a toleration"};
      entry.cause = CauseOf(obstacle);
      entry.reason = std::move(obstacle.reason);
      if (owner.preempted_by)
        entry.reason = fmt::format("{} preempts it; {}", rehearsal.owner(*owner.preempted_by).Title(), entry.reason);
      if (gang && obstacle.kind != Obstacle::Kind::kUnknown && gang->IsStranded(rehearsal.cluster())) {
        entry.is_stranded = true;
        entry.reason += fmt::format("; the members that still run are too few for the gang {}", gang->Title());
      }
      findings.troubles[owner.Title()] = {id, obstacle.kind, TemplateHolderOf(rehearsal, id)};
      DrillResult& result = findings.result;
      (obstacle.kind == Obstacle::Kind::kUnknown ? result.unknown : result.workloads).push_back(std::move(entry));
      return;
    }
    for (const OwnerId member : rehearsal.FamilyOf(id)) {
      const Owner& guessed = rehearsal.owner(member);
      if (guessed.HasTemplate() || guessed.pods.empty() || rehearsal.state(guessed.pods.back()).serial == 0) continue;
      if (!IsModelledKind(guessed.kind) && guessed.totals.terminating > 0) {
        entry.reason = fmt::format(
            "there is room for copies of its pods, but whether a {} replaces one that stays Terminating is not known",
            guessed.kind);
        return findings.result.unknown.push_back(std::move(entry));
      }
      rehearsal.warnings.insert(fmt::format(
          "the input has no template for the pods of a {}, so each is taken to be replaced by a copy of itself",
          guessed.kind));
    }
    if (owner.fewest_running == 0 || rehearsal.gang_stops().HasStopped(id))
      findings.result.down_until_replaced.push_back(std::move(entry));
  }

  static void NoteBreaches(const Rehearsal& rehearsal, DrillResult& result) {
    for (const auto& [id, change] : rehearsal.budget_changes()) {
      const BudgetHealth health = CurrentHealthOf(rehearsal, id);
      const int32_t lowest = health.healthy - change.healthy + change.lowest;
      if (change.lowest < 0 && lowest < health.desired)
        result.under_budget.push_back(
            {rehearsal.cluster().budgets()[id].meta.Key(), health.desired, lowest, health.healthy});
    }
    std::ranges::sort(result.under_budget, {}, [](const DrillResult::Breach& each) {
      return std::tuple(each.healthy >= each.desired, static_cast<double>(each.lowest) / each.desired, each.budget);
    });
  }

  const DrillPlayer& player_;
};

}  // namespace

size_t DrillResult::CountDown() const {
  return static_cast<size_t>(std::ranges::count_if(workloads, &Shortfall::IsDown));
}

int64_t DrillResult::CountMissingPods() const {
  int64_t missing = 0;
  for (const Shortfall& each : workloads) missing += each.running_before - each.running;
  return missing;
}

bool IsWorseDrill(const DrillResult& a, const DrillResult& b) {
  const auto harm = [](const DrillResult& each) {
    const auto bare = std::ranges::count(each.workloads, "Pod", &Shortfall::kind);
    return std::tuple(static_cast<int64_t>(each.CountDown()) - bare, each.CountMissingPods() - bare, bare,
                      each.blocked.size(), each.unknown.size(), each.down_until_replaced.size());
  };
  return harm(a) > harm(b);
}

Result<std::vector<Drill>> DrillsForEach(const Cluster& cluster, Drill::Kind kind, const std::string& label) {
  const NodeTable& nodes = cluster.nodes();
  std::map<std::string, std::vector<NodeId>> groups;
  std::set<std::string_view> keys = {"node"};
  for (const NodeId node : nodes.all()) {
    const Labels& labels = nodes[node].meta.labels;
    if (label == "node") groups[nodes.NameOf(node)] = {node};
    if (const std::string* value = label == "node" ? nullptr : labels.Find(label))
      groups[label + "=" + *value].push_back(node);
    for (const Label& each : groups.empty() ? labels : Labels()) keys.insert(each.key);
  }
  if (nodes.size() == 0) return Fail("--each: the input has no nodes");
  if (groups.empty()) {
    return Fail("--each: no node has the label \"{}\"{}", label,
                Suggest(label, std::vector(keys.begin(), keys.end()),
                        fmt::format("; use \"node\", or a label such as {}", kZoneLabel)));
  }
  std::vector<Drill> drills;
  drills.reserve(groups.size());
  for (auto& [name, members] : groups) {
    std::ranges::sort(members, {}, [&](NodeId node) -> const std::string& { return nodes.NameOf(node); });
    drills.push_back({kind, name, std::move(members)});
  }
  return drills;
}

DrillResult RunDrill(const DrillPlayer& player, const Drill& drill) { return DrillRunner(player).Run(drill).result; }

std::vector<DrillResult> RunDrills(Baseline& baseline, const std::vector<Drill>& drills,
                                   const std::function<void()>& on_progress) {
  const DrillPlayer player(baseline);
  DrillRunner runner(player);
  std::vector<DrillFindings> all;
  for (const Drill& drill : drills) {
    all.push_back(runner.Run(drill));
    if (on_progress) on_progress();
  }
  // The effort for fixes is bounded, so the worst drills get it first.
  std::vector<size_t> order(drills.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, [&](size_t a, size_t b) { return IsWorseDrill(all[a].result, all[b].result); });
  Effort effort;
  for (const size_t i : order) {
    if (all[i].result.IsStuck()) FindDrillRemedies(player, drills[i], all[i], effort);
  }
  std::vector<DrillResult> results;
  results.reserve(all.size());
  for (DrillFindings& findings : all) results.push_back(std::move(findings.result));
  return results;
}

}  // namespace stowage
