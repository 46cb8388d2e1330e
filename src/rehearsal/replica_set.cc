// The ReplicaSet controller: keeps a number of pods, and chooses which go when there are too many.

#include <algorithm>
#include <bit>
#include <tuple>

#include "base/text.h"
#include "rehearsal/controllers.h"
#include "rehearsal/creation.h"

namespace stowage {
namespace {

struct DeletionCandidate {
  PodId id{};
  const Pod* pod = nullptr;
  uint32_t serial = 0;
  // Lower goes first: whether it is bound, its phase, whether it is Ready, its deletion cost, and minus its neighbours.
  std::tuple<bool, int, bool, int64_t, int32_t> rank;
};

int PhaseRank(const PodState& state, const Pod& pod) {
  if (state.stage == PodStage::kRunning) return 2;
  return pod.status.phase == Phase::kUnknown ? 1 : 0;
}

int32_t MostRestarts(const Pod& pod) {
  int32_t most = 0;
  for (const ContainerStatus& status : pod.status.containers) {
    if (status.role == ContainerStatus::Role::kRegular) most = std::max(most, status.restarts);
  }
  return most;
}

class DeletionOrder {
 public:
  explicit DeletionOrder(Time now) : now_(now) {}

  bool operator()(const DeletionCandidate& a, const DeletionCandidate& b) const {
    if (a.rank != b.rank) return a.rank < b.rank;
    if (a.serial != b.serial) return a.serial > b.serial;
    const Pod& one = *a.pod;
    const Pod& other = *b.pod;
    if (one.status.ready_since != other.status.ready_since)
      return IsMoreRecent(one.status.ready_since, other.status.ready_since, one.meta.uid < other.meta.uid);
    if (MostRestarts(one) != MostRestarts(other)) return MostRestarts(one) > MostRestarts(other);
    return one.meta.created != other.meta.created &&
           IsMoreRecent(one.meta.created, other.meta.created, one.meta.uid < other.meta.uid);
  }

 private:
  // Ages within the same power of two count as equal.
  bool IsMoreRecent(std::optional<Time> a, std::optional<Time> b, bool if_near) const {
    if (!a || !b) return !a;
    const auto magnitude = [&](Time time) {
      constexpr __uint128_t kNanosPerSecond = 1'000'000'000;
      const __uint128_t age = kNanosPerSecond * static_cast<uint64_t>(std::max<int64_t>(0, (now_ - time).count()));
      return std::bit_width(static_cast<uint64_t>(std::min<__uint128_t>(age, UINT64_MAX)));
    };
    return magnitude(*a) == magnitude(*b) ? if_near : magnitude(*a) < magnitude(*b);
  }

  Time now_;
};

// How many active pods each node has of this ReplicaSet and the others of its Deployment.
FlatMap<NodeId, int32_t> CountRelatedPods(const Rehearsal& rehearsal, OwnerId id) {
  FlatMap<NodeId, int32_t> counts;
  const std::optional<OwnerId> parent = rehearsal.owner(id).parent;
  if (!parent) return counts;
  for (const OwnerId related : rehearsal.owner(*parent).children) {
    for (const PodId pod : rehearsal.owner(related).pods) {
      if (const PodState& state = rehearsal.state(pod); state.IsActive() && state.node) ++counts[*state.node];
    }
  }
  return counts;
}

void DeleteSurplus(Rehearsal& rehearsal, OwnerId id, size_t surplus) {
  FlatMap<NodeId, int32_t> related = CountRelatedPods(rehearsal, id);
  std::vector<DeletionCandidate> candidates;
  for (const PodId each : rehearsal.owner(id).pods) {
    const PodState& state = rehearsal.state(each);
    if (!state.IsActive()) continue;
    const Pod& pod = rehearsal.cluster().pod(each);
    const int64_t cost = ParseInteger(pod.meta.annotations.Value(kDeletionCostAnnotation)).value_or(0);
    candidates.push_back(
        {each,
         &pod,
         state.serial,
         {state.node.has_value(), PhaseRank(state, pod), state.ready, cost, state.node ? -related[*state.node] : 0}});
  }
  // The order is not strict among near times, which a merge sort bears. One pod at a time is common, and needs none.
  const DeletionOrder order(rehearsal.baseline().now());
  if (surplus == 1) {
    std::iter_swap(candidates.begin(), std::ranges::min_element(candidates, order));
  } else {
    std::ranges::stable_sort(candidates, order);
  }
  for (const DeletionCandidate& each : std::span(candidates).first(surplus))
    rehearsal.Delete(each.id, Rehearsal::By::kItsController);
}

void CreateCopies(Rehearsal& rehearsal, OwnerId id) {
  Owner& owner = rehearsal.Edit(id);
  // These give a new pod the old one's name or node, so the old one must be gone.
  const bool waits = owner.kind == "StatefulSet" || owner.kind == "DaemonSet";
  std::vector<PodId> left;
  for (const PodId old : std::exchange(owner.disrupted, {})) {
    if (owner.totals.active >= owner.wanted) break;
    if ((waits && rehearsal.state(old).stage != PodStage::kGone) || !CreatePod(rehearsal, id, {.like = old}))
      left.push_back(old);
  }
  owner.disrupted = std::move(left);
  while (owner.kind == "ReplicaSet" && owner.newest && owner.totals.active < owner.wanted) {
    if (!CreatePod(rehearsal, id, {.like = owner.newest})) return;
  }
}

}  // namespace

void SyncReplicaSet(Rehearsal& rehearsal, OwnerId id) {
  Owner& owner = rehearsal.Edit(id);
  owner.obstacle = {};
  if (owner.totals.active > owner.wanted)
    return DeleteSurplus(rehearsal, id, static_cast<size_t>(owner.totals.active - owner.wanted));
  if (!owner.HasTemplate()) return CreateCopies(rehearsal, id);
  while (owner.totals.active < owner.wanted) {
    if (!CreatePod(rehearsal, id, {.source = owner.workload})) return;
  }
}

}  // namespace stowage
