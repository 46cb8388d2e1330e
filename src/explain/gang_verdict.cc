#include "explain/gang_verdict.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "explain/fixes.h"
#include "schedule/gangs/victim_units.h"

namespace stowage {
namespace {

// What would admit the rest of a gang that does not reach its minimum.
class GangRemedies {
 public:
  GangRemedies(Scheduler& scheduler, const Gang& gang, std::span<const PodId> pods, int32_t fitting)
      : scheduler_(scheduler),
        cluster_(scheduler.cluster()),
        gangs_(scheduler),
        gang_(gang),
        pods_(pods),
        fitting_(fitting) {}

  std::vector<std::string> FindAll() {
    std::vector<PodId> leaving;
    const std::vector<Site> sites = gangs_.PlanRoom(gang_, pods_, &leaving);
    if (!leaving.empty()) Free(leaving);
    AddNodes(sites);
    DropTopology();
    const GroupRules& rules = gang_.groups[0]->rules;
    if (gang_.groups.size() == 1 && rules.roles.empty() && rules.min_resources.empty() && fitting_ > 0)
      remedies_.push_back(fmt::format("lower its minimum to {}", fitting_));
    return std::move(remedies_);
  }

 private:
  bool Starts() {
    Trial trial(cluster_);
    return !gangs_.Place(trial, gang_, pods_, {.may_preempt = false}).placed.empty();
  }

  void Free(const std::vector<PodId>& leaving) {
    constexpr size_t kNamed = 5;
    Trial trial(cluster_);
    std::vector<std::string> names;
    for (const PodId pod : leaving) {
      trial.Unplace(pod);
      if (names.size() < kNamed) names.push_back(cluster_.pod(pod).meta.Key());
    }
    if (leaving.size() > kNamed) names.push_back(fmt::format("and {} more", leaving.size() - kNamed));
    if (Starts())
      remedies_.push_back(fmt::format("free the room of {}: {}", Counted(leaving.size(), "pod"), Join(names, ", ")));
  }

  // One node is tried, and where that is not enough, what it adds gives the count.
  void AddNodes(const std::vector<Site>& sites) {
    constexpr size_t kModelsTried = 8;
    std::vector<NodeId> models = gangs_.Diagnose(gang_, pods_).nodes;
    for (const Site& site : sites) models.push_back(site.node);
    for (const NodeId node : UsableNodes(scheduler_, Demand::OfPod(scheduler_, pods_[0]), cluster_.nodes().all()))
      models.push_back(node);
    models.resize(std::min(models.size(), kModelsTried));
    for (const NodeId model : models) {
      const std::string name = cluster_.nodes().NameOf(model);
      Trial trial(cluster_);
      AddCopyOfNode(scheduler_, trial, model);
      if (Starts()) return remedies_.push_back("add one node like " + name);
      const int32_t gain = gangs_.Diagnose(gang_, pods_).fitting - fitting_;
      if (gain <= 0) continue;
      const int32_t nodes = std::max(2, (gang_.Minimum() - fitting_ + gain - 1) / gain);
      return remedies_.push_back(fmt::format("add about {} nodes like {}, each of which takes {}", nodes, name,
                                             Counted(static_cast<size_t>(gain), "member")));
    }
  }

  void DropTopology() {
    const std::string& key = gang_.groups[0]->rules.required_topology;
    if (key.empty() || gang_.groups.size() > 1) return;
    Headcount count = Headcount::OfPlaced(cluster_, *gang_.groups[0]);
    Trial trial(cluster_);
    for (const PodId pod : pods_) {
      const PodId copy = trial.AddPod(WithoutGroup(cluster_.pod(pod)));
      NodeMask nodes = cluster_.nodes().all();
      scheduler_.FindNodesThatFit(copy, nodes);
      if (nodes.None()) continue;
      scheduler_.Place(trial, copy, scheduler_.SelectHost(copy, nodes));
      count.Add(pod);
    }
    if (count.Missing() == 0 && fitting_ < gang_.Minimum())
      remedies_.push_back(fmt::format("make its topology {} preferred, and not required", key));
  }

  Scheduler& scheduler_;
  Cluster& cluster_;
  GangScheduler gangs_;
  const Gang& gang_;
  std::span<const PodId> pods_;
  int32_t fitting_;
  std::vector<std::string> remedies_;
};

// The members in place, and those that have succeeded where they count.
int32_t CountTowardMinimum(const Cluster& cluster, const Gang& gang) {
  int32_t members = 0;
  for (const GroupPtr& group : gang.groups) members += Headcount::OfPlaced(cluster, *group).total();
  return members;
}

}  // namespace

GangVerdict JudgeGang(Scheduler& scheduler, const Gang& gang) {
  Cluster& cluster = scheduler.cluster();
  GangScheduler gangs(scheduler);
  const std::vector<PodId> pods = gangs.PendingMembers(gang);
  GangVerdict verdict{.title = gang.Title(), .minimum = gang.Minimum(), .waits = gangs.WhyWaits(gang, pods)};
  if (verdict.waits) return verdict;
  {
    Trial trial(cluster);
    verdict.placement = gangs.Place(trial, gang, pods);
    verdict.fitting = CountTowardMinimum(cluster, gang);
    for (const PodId pod : verdict.placement.placed)
      verdict.landings[pod] = {*cluster.NodeOf(pod), cluster.AllocationOf(pod)};
    if (!verdict.landings.empty() && verdict.placement.victims.empty()) {
      std::vector<PodId> rest = pods;
      std::erase_if(rest, [&](PodId pod) { return verdict.landings.contains(pod); });
      if (!rest.empty()) verdict.message = gangs.Diagnose(gang, rest).message;
      return verdict;
    }
  }
  GangRefusal refusal = gangs.Diagnose(gang, pods);
  verdict.message = std::move(refusal.message);
  if (gang.HasMinimum(cluster)) return verdict;
  verdict.fitting = refusal.fitting;
  if (verdict.landings.empty()) verdict.remedies = GangRemedies(scheduler, gang, pods, refusal.fitting).FindAll();
  return verdict;
}

}  // namespace stowage
