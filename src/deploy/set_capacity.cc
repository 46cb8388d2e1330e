#include "deploy/set_capacity.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "deploy/gang_capacity.h"
#include "syntax/limits.h"

namespace stowage {
namespace {

// The most that one replica takes of any one of the cluster's resources.
double ShareOfCluster(const Replicas& replicas) {
  Cluster& cluster = replicas.cluster();
  double largest = 0;
  for (const PodResources::Amount& amount :
       cluster.ClassFor(replicas.workload_template().workload.pod_template).resources.amounts) {
    if (amount.resource == ResourceId::kPods) continue;
    double all = 1;
    for (const NodeId node : cluster.nodes().all())
      all += static_cast<double>(cluster.resources()[amount.resource].Allocatable(node));
    largest = std::max(largest, static_cast<double>(amount.requested) / all);
  }
  return largest;
}

bool IsDaemonSet(const Replicas& replicas) { return replicas.workload_template().workload.kind == "DaemonSet"; }

// Workloads of one gang must be in one domain, which is the best for the largest of those that ask for one.
void ShareDomains(std::span<Replicas> workloads) {
  std::map<std::string, const Replicas*> largest;
  const auto key_of = [](const Replicas& each) {
    const Gang gang = *each.gang();
    return gang.required_topology.empty() ? each.cluster().index<Groups>().Of(each.pod_class())->key : gang.Key();
  };
  const auto weight_of = [](const Replicas& each) {
    return std::pair(each.domain().Count() < each.cluster().nodes().size(), ReplicasInSet(each.workload_template()));
  };
  for (const Replicas& each : workloads) {
    if (!each.gang()) continue;
    const Replicas*& known = largest[key_of(each)];
    if (!known || weight_of(each) > weight_of(*known)) known = &each;
  }
  for (Replicas& each : workloads) {
    if (each.gang()) each.ConfineTo(largest.at(key_of(each))->domain());
  }
}

class SetCounter {
 public:
  explicit SetCounter(std::span<Replicas> workloads)
      : workloads_(workloads), order_(workloads.size()), made_(workloads.size()) {
    std::vector<double> shares(workloads.size());
    std::ranges::transform(workloads, shares.begin(), ShareOfCluster);
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::stable_sort(order_, std::greater(),
                             [&](size_t i) { return std::pair(IsDaemonSet(workloads[i]), shares[i]); });
  }

  void Count(SetCapacity& result) {
    Trial trial(workloads_[0].cluster());
    IdVector<NodeId, int64_t> placed(trial.cluster().nodes().capacity());
    for (; PlaceSet(trial, result.sets + 1); ++result.sets) {
      for (const NodeId node : landings_) ++placed[node];
    }
    Capacity& together = result.together;
    for (NodeCapacity& row : together.nodes) together.total += row.capacity = placed[row.node];
    together.cut_short = budget_ == 0;
    std::optional<std::string> refusal = WhyGangIsStranded();
    result.stopped_by = *FirstUnfinished(result.sets + 1);
    result.placed_of_next = made_[result.stopped_by] - Wanted(result.stopped_by, result.sets);
    NameLimits(workloads_[result.stopped_by], made_[result.stopped_by], together.nodes);
    const auto limit = workloads_[result.stopped_by].LimitUnder(QuotasOf(result.stopped_by));
    if (limit && limit->replicas == 0) together.admission = AdmissionLimit{together.total, limit->reason};
    if (result.sets == 0) return;
    trial.Rollback();
    std::vector<int64_t> counts(workloads_.size());
    for (size_t i = 0; i < counts.size(); ++i) counts[i] = Wanted(i, result.sets);
    if (!refusal) refusal = WhyGangsAreNotTried(workloads_, counts);
    if (!refusal) return;
    result.sets = 0;
    together.RefuseForGang(std::move(*refusal));
  }

 private:
  std::optional<std::string> WhyGangIsStranded() const {
    for (const Replicas& replicas : workloads_) {
      if (const std::optional<Gang> gang = replicas.gang(); gang && !gang->HasMinimum(replicas.cluster()))
        return fmt::format("gang {} would not reach its minimum of {}", gang->Title(), gang->Minimum());
    }
    return std::nullopt;
  }

  // Workloads of one namespace share its quotas.
  Quotas& QuotasOf(size_t workload) {
    const Replicas& replicas = workloads_[workload];
    return quotas_.try_emplace(replicas.workload_template().workload.meta.ns, replicas.quotas()).first->second;
  }

  // Daemons go with the first set, and serve all the others.
  int64_t Wanted(size_t workload, int64_t sets) const {
    const WorkloadTemplate& workload_template = workloads_[workload].workload_template();
    const bool comes_once = IsDaemonSet(workloads_[workload]) && !IsDaemonSet(workloads_[order_.back()]);
    return comes_once ? std::min<int64_t>(sets, 1) * workload_template.workload.replicas
                      : sets * ReplicasInSet(workload_template);
  }

  std::optional<size_t> FirstUnfinished(int64_t sets) const {
    const auto found = std::ranges::find_if(order_, [&](size_t i) { return made_[i] < Wanted(i, sets); });
    return found == order_.end() ? std::nullopt : std::optional(*found);
  }

  // A workload that fails is tried again after the others, since it may need one of them as a neighbour.
  bool PlaceSet(Trial& trial, int64_t sets) {
    landings_.clear();
    for (size_t before = SIZE_MAX; before != landings_.size();) {
      before = landings_.size();
      for (const size_t i : order_) {
        for (; made_[i] < Wanted(i, sets) && budget_ > 0; ++made_[i], --budget_) {
          if (QuotasOf(i).RoomFor(workloads_[i].charge()) == 0) break;
          const std::optional<NodeId> node = workloads_[i].Schedule(trial, made_[i]);
          if (!node) break;
          QuotasOf(i).Add(workloads_[i].charge());
          landings_.push_back(*node);
        }
      }
    }
    return !FirstUnfinished(sets);
  }

  std::span<Replicas> workloads_;
  std::vector<size_t> order_;
  std::vector<int64_t> made_;
  FlatMap<std::string, Quotas> quotas_;
  std::vector<NodeId> landings_;  // Of the latest set.
  size_t budget_ = limits::kReplicas;
};

}  // namespace

int64_t ReplicasInSet(const WorkloadTemplate& workload_template) {
  return std::max(1, workload_template.workload.replicas);
}

SetCapacity MeasureSets(std::span<Replicas> workloads) {
  SetCapacity result{.together = {.nodes = NodesOf(workloads[0]), .spans_nodes = true}};
  for (Replicas& each : workloads) result.alone.push_back(MeasureCapacity(each));
  ShareDomains(workloads);
  for (const Capacity& other : std::span(result.alone).subspan(1)) {
    for (size_t i = 0; i < other.nodes.size(); ++i) result.together.nodes[i].existing += other.nodes[i].existing;
  }
  SetCounter(workloads).Count(result);
  return result;
}

}  // namespace stowage
