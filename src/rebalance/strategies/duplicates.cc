#include <algorithm>

#include "base/text.h"
#include "rebalance/policy/pod_traits.h"
#include "rebalance/strategies/pod_by_pod.h"
#include "rebalance/strategies/table.h"

namespace stowage {
namespace {

struct DuplicatesArgs {
  PodScope scope;
  std::vector<std::string> excluded_kinds;
};

// Spreads the pods of one owner and one set of images evenly over the nodes that accept them.
class Duplicates final : public PodByPod {
 public:
  Duplicates(const Mandate& mandate, const DuplicatesArgs& args) : PodByPod(mandate, args.scope, Purpose::kRelocates) {
    FlatMap<std::string, size_t> by_key;
    for (const NodeId node : draft().nodes()) {
      for (const PodId id : cluster().PodsOn(node)) {
        const Pod& pod = cluster().pod(id);
        const auto is_excluded = [&](const std::string& kind) { return pod.meta.HasOwnerOfKind(kind); };
        if (pod.meta.owners.empty() || pod.meta.terminating || !Covers(id) ||
            std::ranges::any_of(args.excluded_kinds, is_excluded))
          continue;
        // Upstream sees only evictable pods, and so cannot say which protection left a group as it is.
        if (!draft().verifies() && mandate.evictor.Protects(id)) continue;
        const auto [entry, is_new] = by_key.try_emplace(KeyOf(pod), groups_.size());
        if (is_new) groups_.emplace_back();
        groups_[entry->second].members.push_back(id);
        group_of_.emplace(id, entry->second);
      }
    }
  }

  void Guard(PodId pod, FeasibleNodes& feasible) override {
    Group* group = GroupOf(pod);
    if (!group) return;
    FlatMap<NodeId, size_t> counts;
    for (const PodId member : group->members) {
      const std::optional<NodeId> node = draft().Whereabouts(member);
      if (node && ++counts[*node] == group->share) feasible.Reject(*node, {"has its share of these replicas already"});
    }
  }

 private:
  struct Group {
    std::vector<PodId> members;
    std::optional<size_t> share;  // The most that one node should hold.
  };

  static std::string KeyOf(const Pod& pod) {
    std::vector<std::string_view> images;
    images.reserve(pod.spec->containers.size());
    for (const Container& container : pod.spec->containers) images.emplace_back(container.image);
    std::ranges::sort(images);
    return WorkloadOf(pod) + " " + Join(images, " ");
  }

  Group* GroupOf(PodId pod) {
    const size_t* index = FindOrNull(group_of_, pod);
    if (!index) return nullptr;
    Group& group = groups_[*index];
    if (!group.share) group.share = ShareOf(group);
    return &group;
  }

  size_t ShareOf(const Group& group) const {
    NodeMask accepting = cluster().nodes().None();
    FlatSet<ClassId> seen;
    for (const PodId member : group.members) {
      if (!seen.insert(cluster().ClassOf(member).id).second) continue;
      const PodSpec& spec = *cluster().pod(member).spec;
      accepting |= cluster().nodes().Allowed(*spec.node_constraints) - cluster().nodes().Barred(*spec.tolerations);
    }
    const size_t nodes = (accepting & draft().nodes()).Count();
    return nodes < 2 ? SIZE_MAX : (group.members.size() + nodes - 1) / nodes;
  }

  std::optional<std::string> Charge(PodId pod) override {
    const Group* group = GroupOf(pod);
    if (!group) return std::nullopt;
    const NodeId home = HomeOf(pod);
    const auto here = static_cast<size_t>(
        std::ranges::count_if(group->members, [&](PodId member) { return draft().Whereabouts(member) == home; }));
    if (here <= *group->share) return std::nullopt;
    return fmt::format("{} replicas on its node, whose share is {}", here, *group->share);
  }

  std::vector<Group> groups_;
  FlatMap<PodId, size_t> group_of_;
};

}  // namespace

std::vector<StrategyFactory> DecodeDuplicates(Field args, MetricsSources& /*metrics*/) {
  return {
      FactoryOf<Duplicates>(DuplicatesArgs{DecodeNamespaces(args["namespaces"]), args["excludeOwnerKinds"].Strings()})};
}

}  // namespace stowage
