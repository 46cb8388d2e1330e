#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <tl/expected.hpp>
#include <utility>
#include <vector>

// Shares out replicas among nodes of known capacity. It is arithmetic alone, and knows no cluster.
namespace stowage {

enum class DeployStrategy { kEven, kEach, kFill, kGlobal, kDrained };
inline constexpr std::array<std::string_view, 5> kDeployStrategyNames = {"even", "each", "fill", "global", "drained"};

struct DeployGoal {
  DeployStrategy strategy = DeployStrategy::kEven;
  int64_t replicas = 1;  // To add in all. For `each`, to add to a node; for `fill`, to have on a node.
  int64_t limit = 0;     // For `even`, replicas on a node; for `each` and `fill`, nodes. 0 for none.

  bool IsPerNode() const { return strategy == DeployStrategy::kEach || strategy == DeployStrategy::kFill; }
};

struct NodeRoom {
  int64_t capacity = 0;  // How many more it can take.
  int64_t existing = 0;
  double usage = 0;  // The fraction of the node that is in use.
  double rate = 0;   // The fraction that one replica adds.
};

struct Refusal {
  enum class Kind { kInsufficient, kAlreadyFilled };

  Kind kind = Kind::kInsufficient;
  std::string message;

  std::string_view Code() const { return kind == Kind::kInsufficient ? "insufficient" : "already-filled"; }
};

// How many to add to each node: all that the goal asks, or a refusal. Ties go to the earlier node.
// Only `global` costs more for more replicas.
tl::expected<std::vector<int64_t>, Refusal> Divide(const DeployGoal& goal, std::span<const NodeRoom> nodes);

// The rules of `even`, `global` and `drained`, for a caller that goes one replica at a time: the next goes to the node
// of the lowest turn among those that have been given fewer than their allowance.
using NodeRank = std::pair<double, double>;
NodeRank RankOf(DeployStrategy strategy, const NodeRoom& node, int64_t added);
int64_t AllowanceOf(const DeployGoal& goal, const NodeRoom& node);

}  // namespace stowage
