#include "deploy/division.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <queue>

#include "base/text.h"

namespace stowage {
namespace {

using Shares = std::vector<int64_t>;
using Division = tl::expected<Shares, Refusal>;

tl::unexpected<Refusal> Insufficient(std::string message) {
  return tl::unexpected(Refusal{Refusal::Kind::kInsufficient, std::move(message)});
}

template <class Predicate>
std::vector<size_t> IndexesWhere(size_t size, Predicate predicate) {
  std::vector<size_t> indexes;
  for (size_t i = 0; i < size; ++i) {
    if (predicate(i)) indexes.push_back(i);
  }
  return indexes;
}

// Like pouring water: finds the highest level that the replicas reach everywhere, and gives the rest one each.
Shares DivideEvenly(int64_t replicas, std::span<const NodeRoom> nodes, const Shares& room) {
  Shares added(nodes.size());
  const auto raise_to = [&](int64_t level) {
    for (size_t i = 0; i < nodes.size(); ++i) added[i] = std::clamp<int64_t>(level - nodes[i].existing, 0, room[i]);
    return std::reduce(added.begin(), added.end());
  };
  int64_t level = 0;
  int64_t too_high = std::ranges::max(nodes, {}, &NodeRoom::existing).existing + replicas + 1;
  while (too_high - level > 1) {
    const int64_t middle = std::midpoint(level, too_high);
    (raise_to(middle) <= replicas ? level : too_high) = middle;
  }
  const int64_t left = replicas - raise_to(level);
  std::vector<size_t> open =
      IndexesWhere(nodes.size(), [&](size_t i) { return added[i] < room[i] && nodes[i].existing <= level; });
  std::ranges::nth_element(open, open.begin() + left, {},
                           [&](size_t i) { return std::pair(RankOf(DeployStrategy::kEven, nodes[i], added[i]), i); });
  for (const size_t i : std::span(open).first(left)) ++added[i];
  return added;
}

Shares DivideByUsage(int64_t replicas, std::span<const NodeRoom> nodes, const Shares& room) {
  using Entry = std::pair<NodeRank, size_t>;
  Shares added(nodes.size());
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue;
  const auto enqueue = [&](size_t i) {
    if (added[i] < room[i]) queue.emplace(RankOf(DeployStrategy::kGlobal, nodes[i], added[i]), i);
  };
  for (size_t i = 0; i < nodes.size(); ++i) enqueue(i);
  for (; replicas > 0; --replicas) {
    const size_t next = queue.top().second;
    queue.pop();
    ++added[next];
    enqueue(next);
  }
  return added;
}

Shares DivideByDraining(int64_t replicas, std::span<const NodeRoom> nodes, const Shares& room) {
  Shares added(nodes.size());
  std::vector<size_t> order = IndexesWhere(nodes.size(), [&](size_t i) { return room[i] > 0; });
  std::ranges::stable_sort(order, {}, [&](size_t i) { return RankOf(DeployStrategy::kDrained, nodes[i], 0); });
  for (const size_t i : order) {
    added[i] = std::min(replicas, room[i]);
    replicas -= added[i];
  }
  return added;
}

Division DivideTotal(const DeployGoal& goal, std::span<const NodeRoom> nodes) {
  Shares room(nodes.size());
  std::ranges::transform(nodes, room.begin(),
                         [&](const NodeRoom& node) { return std::min(node.capacity, AllowanceOf(goal, node)); });
  if (const int64_t fitting = std::reduce(room.begin(), room.end()); fitting < goal.replicas) {
    const bool limit_binds = !std::ranges::equal(room, nodes, {}, {}, &NodeRoom::capacity);
    return Insufficient(fmt::format("only {} of {} would fit{}", fitting, Counted(goal.replicas, "replica"),
                                    limit_binds ? fmt::format(" at the limit of {} to a node", goal.limit) : ""));
  }
  if (goal.strategy == DeployStrategy::kEven) return DivideEvenly(goal.replicas, nodes, room);
  return (goal.strategy == DeployStrategy::kGlobal ? DivideByUsage : DivideByDraining)(goal.replicas, nodes, room);
}

Division AddToEach(const DeployGoal& goal, std::span<const NodeRoom> nodes) {
  std::vector<size_t> chosen = IndexesWhere(nodes.size(), [&](size_t i) { return nodes[i].capacity >= goal.replicas; });
  if (chosen.empty()) {
    const int64_t most = nodes.empty() ? 0 : std::ranges::max(nodes, {}, &NodeRoom::capacity).capacity;
    return Insufficient(fmt::format("no node has room for {} more; the most is {}", goal.replicas, most));
  }
  if (std::ssize(chosen) < goal.limit) {
    return Insufficient(
        fmt::format("only {} of {} could take {} more", chosen.size(), Counted(goal.limit, "node"), goal.replicas));
  }
  std::ranges::stable_sort(chosen, std::greater(), [&](size_t i) { return nodes[i].capacity; });
  if (goal.limit > 0) chosen.resize(goal.limit);
  Shares added(nodes.size());
  for (const size_t i : chosen) added[i] = goal.replicas;
  return added;
}

Division FillUp(const DeployGoal& goal, std::span<const NodeRoom> nodes) {
  const auto reach = [&](size_t i) { return nodes[i].existing + nodes[i].capacity; };
  std::vector<size_t> chosen = IndexesWhere(nodes.size(), [&](size_t i) { return reach(i) >= goal.replicas; });
  const size_t taking_part = IndexesWhere(nodes.size(), [&](size_t i) { return reach(i) > 0; }).size();
  if (taking_part == 0) return Insufficient("no node has room for a replica");
  const size_t wanted = goal.limit > 0 ? goal.limit : taking_part;
  if (chosen.size() < wanted) {
    return Insufficient(
        fmt::format("only {} of {} could be filled to {}", chosen.size(), Counted(wanted, "node"), goal.replicas));
  }
  std::ranges::stable_sort(chosen, std::greater(),
                           [&](size_t i) { return std::pair(nodes[i].existing, nodes[i].capacity); });
  Shares added(nodes.size());
  for (const size_t i : std::span(chosen).first(wanted)) {
    added[i] = std::max<int64_t>(0, goal.replicas - nodes[i].existing);
  }
  if (std::reduce(added.begin(), added.end()) > 0) return added;
  return tl::unexpected(
      Refusal{Refusal::Kind::kAlreadyFilled, fmt::format("there are already {} or more on {}{}", goal.replicas,
                                                         wanted > 1 ? "each of " : "", Counted(wanted, "node"))});
}

}  // namespace

NodeRank RankOf(DeployStrategy strategy, const NodeRoom& node, int64_t added) {
  if (strategy == DeployStrategy::kGlobal) return {node.usage + node.rate * static_cast<double>(added + 1), added};
  if (strategy == DeployStrategy::kDrained) return {node.capacity, -node.usage};
  return {node.existing + added, added - node.capacity};
}

int64_t AllowanceOf(const DeployGoal& goal, const NodeRoom& node) {
  if (goal.strategy != DeployStrategy::kEven || goal.limit == 0) return INT64_MAX;
  return std::max<int64_t>(0, goal.limit - node.existing);
}

tl::expected<std::vector<int64_t>, Refusal> Divide(const DeployGoal& goal, std::span<const NodeRoom> nodes) {
  if (goal.strategy == DeployStrategy::kEach) return AddToEach(goal, nodes);
  return goal.strategy == DeployStrategy::kFill ? FillUp(goal, nodes) : DivideTotal(goal, nodes);
}

}  // namespace stowage
