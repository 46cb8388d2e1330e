#include "search/objective.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace stowage::search {
namespace {

// All nodes that any pod may enter, and then the sets that the most pods are kept to.
std::vector<NodeMask> MainNodeSets(const Problem& problem) {
  constexpr size_t kMostSets = 8;
  std::vector<int64_t> pods(problem.node_sets.size());
  for (const Problem::Node& node : problem.nodes) {
    for (const auto& [shape, count] : node.movable) pods[problem.shapes[shape].allowed] += count;
  }
  std::vector<NodeMask> sets = {NodeMask(problem.nodes.size())};
  for (const Shape& shape : problem.shapes) {
    sets[0] |= problem.node_sets[shape.allowed];
    if (shape.is_pending) pods[shape.allowed] = std::numeric_limits<int32_t>::max();
  }
  std::vector<size_t> order(pods.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](size_t set) { return pods[set]; });
  for (const size_t set : order) {
    if (sets.size() == kMostSets || pods[set] == 0) break;
    if (problem.node_sets[set] != sets[0]) sets.push_back(problem.node_sets[set]);
  }
  return sets;
}

}  // namespace

void Objective::AddLimit(Limit limit) {
  limit.most = std::max(limit.most, 0.0);
  if (std::accumulate(limit.weights.begin(), limit.weights.end(), 0.0) > limit.most)
    limits_.push_back(std::move(limit));
}

void Objective::AddCapacityLimits(const Problem& problem) {
  for (const NodeMask& nodes : MainNodeSets(problem)) {
    std::vector<bool> confined;
    for (const Shape& shape : problem.shapes) confined.push_back(problem.node_sets[shape.allowed].IsSubsetOf(nodes));
    std::array<Limit, Amounts::kResources> limits;
    for (const NodeId node : nodes) {
      Amounts spare = problem.nodes[node].room;
      for (const auto& [shape, count] : problem.nodes[node].movable) {
        if (confined[Index(shape)]) spare -= problem.shapes[shape].need * static_cast<float>(count);
      }
      for (size_t resource = 0; resource < limits.size(); ++resource) limits[resource].most += spare[resource];
    }
    for (size_t prize = 0; prize < prizes_.size(); ++prize) {
      const Amounts taken = RoomTakenBy(IdAt<PrizeId>(prize), nodes, confined);
      for (size_t resource = 0; resource < limits.size(); ++resource)
        limits[resource].weights.push_back(taken[resource]);
    }
    for (Limit& limit : limits) AddLimit(std::move(limit));
  }
}

}  // namespace stowage::search
