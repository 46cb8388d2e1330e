#include <algorithm>
#include <utility>
#include <vector>

#include "cluster/pod_counts.h"
#include "rebalance/policy/pod_traits.h"
#include "rebalance/strategies/goals.h"
#include "rebalance/strategies/per_pod_strategy.h"

namespace stowage {
namespace {

// Spreads the pods of one owner and one set of images evenly over the nodes that accept them.
class RemoveDuplicatesGoal final : public PerPodGoal {
 public:
  RemoveDuplicatesGoal(const StrategyContext& context, const RemoveDuplicatesArgs& args)
      : PerPodGoal(context), args_(args) {}

  std::optional<std::string> EvictionReason(PodId pod) override {
    if (!args_.Covers(cluster().pod(pod))) return std::nullopt;
    const size_t here = CountOn(*cluster().NodeOf(pod), pod);
    return here < 2 ? std::nullopt : RemoveDuplicatesArgs::EvictionReason(here, GroupOf(pod).share);
  }

  void VetoDestinations(const Relocation& move, FeasibleNodes& feasible) override {
    if (!args_.Covers(cluster().pod(move.replacement))) return;
    const size_t share = ShareFor(move);
    NodeMask full = cluster().nodes().None();
    if (const DomainCounts* counts = CountsOfLargeGroup(cluster().ClassOf(move.replacement))) {
      for (const DomainCounts::Level& level : counts->levels()) {
        if (std::cmp_greater_equal(level.count, share)) full |= level.nodes & pass().nodes();
      }
    } else {
      counts_.resize(cluster().nodes().capacity());
      ForEachDuplicate(move.replacement, [&](const PodClass& /*each*/, NodeId node) {
        if (++counts_[node] == share) full.Add(node);
      });
      ForEachDuplicate(move.replacement, [&](const PodClass& /*each*/, NodeId node) { counts_[node] = 0; });
    }
    feasible.Reject(full, {"has its share of these replicas already"});
  }

  void Reset(const UtilizationBounds& /*bounds*/) override { groups_.clear(); }

 private:
  struct Group {
    size_t pods = 0;
    NodeMask accepting;
    size_t share = 0;  // The most that one node should hold.
  };

  static bool MayBeDuplicates(const PodClass& a, const PodClass& b) {
    if (b.terminating) return false;
    return &a == &b ||
           (a.controller_name == b.controller_name && a.controller_kind == b.controller_kind && a.ns == b.ns &&
            std::ranges::is_permutation(a.spec->containers, b.spec->containers, {}, &Container::image,
                                        &Container::image));
  }

  // A class tells only of its controller, and an owner need not be one.
  bool SharesOwner(PodId pod, PodId other) const {
    return !cluster().ClassOf(pod).controller_kind.empty() ||
           OwnerKeyOf(cluster().pod(pod)) == OwnerKeyOf(cluster().pod(other));
  }

  size_t CountOn(NodeId node, PodId pod) const {
    return static_cast<size_t>(std::ranges::count_if(cluster().PodsOn(node), [&](PodId other) {
      return MayBeDuplicates(cluster().ClassOf(pod), cluster().ClassOf(other)) && SharesOwner(pod, other);
    }));
  }

  // Visits the pod's group on the policy's nodes.
  template <class Visit>
  void ForEachDuplicate(PodId pod, Visit visit) const {
    const PodClass& own = cluster().ClassOf(pod);
    const auto visit_class = [&](const PodClass& each) {
      if (each.placed.empty() || !MayBeDuplicates(own, each)) return;
      for (const auto& [other, node] : each.placed) {
        if (pass().nodes().Has(node) && SharesOwner(pod, other)) visit(each, node);
      }
    };
    if (own.controller_kind.empty()) {
      for (const PodClass& each : cluster().classes().all()) visit_class(each);
      return;
    }
    for (const ClassId id : cluster().classes().OwnedBy(own.ns, own.controller_kind, own.controller_name))
      visit_class(cluster().classes()[id]);
  }

  // By node, for a group that is all of one controller's pods, and too large to walk for each move. Otherwise null.
  const DomainCounts* CountsOfLargeGroup(const PodClass& own) const {
    constexpr size_t kFewestPods = 64;
    if (own.controller_kind.empty() || !cluster().fast_paths().caches) return nullptr;
    size_t pods = 0;
    for (const ClassId id : cluster().classes().OwnedBy(own.ns, own.controller_kind, own.controller_name)) {
      const PodClass& each = cluster().classes()[id];
      if (!each.terminating && !each.placed.empty() && !MayBeDuplicates(own, each)) return nullptr;
      pods += each.placed.size();
    }
    if (pods < kFewestPods) return nullptr;
    const PodQuery query{{{.namespaces = {own.ns}}}, true, own.controller_kind, own.controller_name};
    return &cluster().counts().Matching(query, cluster().nodes().PerNode());
  }

  // Nodes that can take no more leave the others a larger share. It applies only to a move from a node that is over
  // even that, since any other would not even the group out.
  size_t ShareFor(const Relocation& move) {
    const Group& group = GroupOf(move.replacement);
    const size_t here = CountOn(move.from, move.replacement);
    if (here < 2 || here - 1 <= group.share) return group.share;
    NodeMask open = group.accepting;
    pass().scheduler().FindNodesThatFit(move.replacement, open);
    open.Add(move.from);
    const NodeMask closed = group.accepting - open;
    const DomainCounts* counts = CountsOfLargeGroup(cluster().ClassOf(move.replacement));
    std::vector<size_t> held;
    for (const NodeId node : closed)
      held.push_back(counts ? static_cast<size_t>(counts->At(node)) : CountOn(node, move.replacement));
    for (size_t share = group.share; share < here; ++share) {
      size_t room = open.Count() * share;
      for (const size_t count : held) room += std::min(count, share);
      if (room >= group.pods) return share;
    }
    return group.share;
  }

  // Valid until the next call.
  const Group& GroupOf(PodId pod) {
    const auto [entry, is_new] = groups_.try_emplace(RemoveDuplicatesArgs::GroupOf(cluster().pod(pod)));
    if (!is_new) return entry->second;
    NodeMask accepting = cluster().nodes().None();
    const PodSpec* last = nullptr;
    const auto accept = [&](const PodSpec& spec) {
      if (last && last->node_constraints == spec.node_constraints && last->tolerations == spec.tolerations) return;
      accepting |= cluster().nodes().Allowed(*spec.node_constraints) - cluster().nodes().Barred(*spec.tolerations);
      last = &spec;
    };
    accept(*cluster().pod(pod).spec);
    size_t pods = 0;
    ForEachDuplicate(pod, [&](const PodClass& each, NodeId /*node*/) {
      accept(*each.spec);
      ++pods;
    });
    accepting &= pass().nodes();
    const size_t share = RemoveDuplicatesArgs::ShareOf(pods, accepting.Count());
    return entry->second = {pods, std::move(accepting), share};
  }

  const RemoveDuplicatesArgs& args_;
  FlatMap<std::string, Group> groups_;
  IdVector<NodeId, size_t> counts_;  // All zero between calls.
};

}  // namespace

std::unique_ptr<Goal> MakeGoal(const StrategyContext& context, const RemoveDuplicatesArgs& args) {
  return std::make_unique<RemoveDuplicatesGoal>(context, args);
}

}  // namespace stowage
