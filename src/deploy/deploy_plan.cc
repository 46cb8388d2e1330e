#include "deploy/deploy_plan.h"

#include <algorithm>
#include <numeric>

#include "base/text.h"
#include "deploy/gang_capacity.h"
#include "syntax/limits.h"

namespace stowage {
namespace {

// A node's usage is that of the resource of which one replica takes the largest share.
NodeRoom RoomOf(const NodeCapacity& row, const PodResources& resources, const ResourceColumns& columns) {
  NodeRoom room{.capacity = row.capacity, .existing = row.existing};
  const auto consider = [&](const PodResources::Amount& amount) {
    const ResourceColumn& column = columns[amount.resource];
    const auto capacity = static_cast<double>(column.Allocatable(row.node));
    const double per_unit = capacity == 0 ? 0 : 1 / capacity;
    if (static_cast<double>(amount.requested) * per_unit <= room.rate) return;
    const auto share = [&](int64_t units) { return static_cast<double>(units) / capacity; };
    room.rate = share(amount.requested);
    room.usage = share(column.Requested(row.node));
  };
  for (const PodResources::Amount& amount : resources.amounts) {
    if (amount.resource != ResourceId::kPods) consider(amount);
  }
  if (room.rate == 0) consider(resources.Of(ResourceId::kPods));
  return room;
}

// One try at placing a plan's replicas. Vectors of counts run parallel to the capacity's nodes.
class ReplicaPlacer {
 public:
  ReplicaPlacer(Replicas& replicas, const Capacity& capacity)
      : replicas_(replicas), capacity_(capacity), trial_(replicas.cluster()), added_(capacity.nodes.size()) {}

  // Where no rule spans nodes, order does not matter.
  void PlaceShares(const std::vector<int64_t>& shares) {
    if (capacity_.spans_nodes) {
      const auto most_left_first = [&](size_t row) { return NodeRank(added_[row] - shares[row], 0); };
      return PlaceByRank(std::reduce(shares.begin(), shares.end()), shares, most_left_first);
    }
    for (size_t row = 0; row < shares.size(); ++row) {
      while (added_[row] < shares[row]) {
        open_ = trial_.cluster().nodes().Only(capacity_.nodes[row].node);
        if (!PlaceNext([&](const NodeMask&) { return row; })) return;
      }
    }
  }

  // Each replica goes to the node of the lowest turn among those that the filters pass just then.
  template <class RankAt>
  void PlaceByRank(int64_t count, const std::vector<int64_t>& allowances, RankAt rank_at) {
    IdVector<NodeId, size_t> row_of(trial_.cluster().nodes().capacity());
    std::vector<NodeRank> turns(added_.size());
    open_ = trial_.cluster().nodes().None();
    for (size_t row = 0; row < added_.size(); ++row) {
      row_of[capacity_.nodes[row].node] = row;
      turns[row] = rank_at(row);
      if (allowances[row] > 0) open_.Add(capacity_.nodes[row].node);
    }
    const auto lowest_turn = [&](const NodeMask& feasible) {
      size_t best = row_of[*feasible.begin()];
      for (const NodeId node : feasible) best = turns[row_of[node]] < turns[best] ? row_of[node] : best;
      return best;
    };
    while (placed() < count) {
      const std::optional<size_t> row = PlaceNext(lowest_turn);
      if (!row) return;
      turns[*row] = rank_at(*row);
      if (added_[*row] == allowances[*row]) open_.Remove(capacity_.nodes[*row].node);
    }
  }

  int64_t placed() const { return std::ssize(pods_); }
  int64_t AddedAt(size_t row) const { return added_[row]; }

  // What turns the next replica down on the nodes that could still be given one.
  std::string DescribeObstacles() {
    Capacity open;
    for (const NodeId node : open_) open.nodes.push_back({.node = node});
    NameLimits(replicas_, pods_.size(), open.nodes);
    return open.nodes.empty() ? "--limit" : open.DescribeLimits();
  }

  void KeepIn(DeployPlan& plan) {
    trial_.Commit();
    for (const PodId pod : pods_) plan.added[*trial_.cluster().NodeOf(pod)].push_back(pod);
    plan.pods = std::move(pods_);
  }

 private:
  template <class Choose>
  std::optional<size_t> PlaceNext(Choose choose) {
    const PodId pod = replicas_.Add(trial_, pods_.size());
    feasible_ = open_;
    feasible_ &= replicas_.domain();
    replicas_.scheduler().FindNodesThatFit(pod, feasible_);
    if (feasible_.None()) return std::nullopt;
    const size_t row = choose(feasible_);
    replicas_.scheduler().Place(trial_, pod, capacity_.nodes[row].node);
    pods_.push_back(pod);
    ++added_[row];
    return row;
  }

  Replicas& replicas_;
  const Capacity& capacity_;
  Trial trial_;
  std::vector<int64_t> added_;
  std::vector<PodId> pods_;
  NodeMask open_;
  NodeMask feasible_;
};

bool RefuseIfNotAdmitted(Replicas& replicas, int64_t count, DeployPlan& plan) {
  if (std::optional<std::string> why = count > 0 ? WhyGangWouldWait(replicas, count) : std::nullopt) {
    plan.refusal = {.message = std::move(*why)};
    return true;
  }
  const std::optional<AdmissionLimit> limit = replicas.LimitUnder(replicas.quotas());
  if (!limit || count <= limit->replicas) return false;
  plan.refusal = {.message = fmt::format("only {} of {} would be admitted: {}", limit->replicas,
                                         Counted(count, "replica"), limit->reason)};
  return true;
}

// Under rules that span nodes, the capacities are only one way to split the room, and the strategy may find a better.
bool TryInTurn(Replicas& replicas, const std::vector<NodeRoom>& rooms, DeployPlan& plan) {
  std::vector<int64_t> allowances(rooms.size());
  std::ranges::transform(rooms, allowances.begin(), [&](const NodeRoom& each) { return AllowanceOf(plan.goal, each); });
  ReplicaPlacer placer(replicas, plan.capacity);
  placer.PlaceByRank(plan.goal.replicas, allowances,
                     [&](size_t row) { return RankOf(plan.goal.strategy, rooms[row], placer.AddedAt(row)); });
  if (placer.placed() == plan.goal.replicas) {
    placer.KeepIn(plan);
    return true;
  }
  plan.refusal = {.message = fmt::format("only {} of {} would fit; limited by {}", placer.placed(),
                                         Counted(plan.goal.replicas, "replica"), placer.DescribeObstacles())};
  return false;
}

Result<> TryShares(Replicas& replicas, const std::vector<NodeRoom>& rooms, DeployPlan& plan) {
  const auto shares = Divide(plan.goal, rooms);
  if (!shares) {
    // With a limit, what taking turns has found is the truer count.
    if (plan.refusal && plan.goal.limit > 0) return {};
    plan.refusal = shares.error();
    if (plan.refusal->kind == Refusal::Kind::kInsufficient) {
      plan.refusal->message += "; capacity is limited by " + plan.capacity.DescribeLimits();
    }
    return {};
  }
  const int64_t count = std::reduce(shares->begin(), shares->end());
  if (count > int64_t{limits::kReplicas}) {
    return Fail("the plan has {} replicas, and the most for one plan is {}; ask for fewer", count, limits::kReplicas);
  }
  if (RefuseIfNotAdmitted(replicas, count, plan)) return {};
  ReplicaPlacer placer(replicas, plan.capacity);
  placer.PlaceShares(*shares);
  if (placer.placed() == count) {
    plan.refusal.reset();
    placer.KeepIn(plan);
  } else if (!plan.refusal) {
    plan.refusal = {.message = fmt::format("only {} of the plan's {} would fit; limited by {}", placer.placed(),
                                           Counted(count, "replica"), placer.DescribeObstacles())};
  }
  return {};
}

}  // namespace

size_t DeployPlan::NodesUsed() const {
  return std::ranges::count_if(added, [](const std::vector<PodId>& on_node) { return !on_node.empty(); });
}

Result<DeployPlan> PlanDeploy(Replicas& replicas, const DeployGoal& goal) {
  if (goal.replicas < 1 || goal.replicas > int64_t{limits::kReplicas}) {
    return Fail("--replicas is {}; give a number from 1 to {}", goal.replicas, limits::kReplicas);
  }
  if (goal.limit < 0) return Fail("--limit is {}; give a positive number, or 0 for none", goal.limit);
  Cluster& cluster = replicas.cluster();
  DeployPlan plan{.goal = goal, .capacity = MeasureCapacity(replicas)};
  plan.added.resize(cluster.nodes().capacity());
  if (!goal.IsPerNode() && RefuseIfNotAdmitted(replicas, goal.replicas, plan)) return plan;
  const PodResources resources = cluster.ClassFor(replicas.workload_template().workload.pod_template).resources;
  std::vector<NodeRoom> rooms;
  rooms.reserve(plan.capacity.nodes.size());
  for (const NodeCapacity& row : plan.capacity.nodes) rooms.push_back(RoomOf(row, resources, cluster.resources()));
  if (plan.capacity.spans_nodes && !goal.IsPerNode() && TryInTurn(replicas, rooms, plan)) return plan;
  STOWAGE_TRY(TryShares(replicas, rooms, plan));
  return plan;
}

}  // namespace stowage
