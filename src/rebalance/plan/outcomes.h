#pragma once

#include <optional>
#include <string>
#include <vector>

#include "rebalance/plan/plan.h"

// What the strategies that search have achieved, as plain values. Costs are for an hour.
namespace stowage {

enum class SearchEnd {
  kOptimal,      // No plan is better.
  kLimit,        // The time or the iterations ran out.
  kExhausted,    // It had stopped finding better plans.
  kInterrupted,  // By the user.
};

struct PoolChange {
  struct State {
    int64_t nodes = 0;
    double cost = 0;
    // Requested, in percent. Absent where the pool has none.
    std::optional<double> cpu;
    std::optional<double> memory;
    std::optional<double> gpu;
  };

  std::string pool;  // Empty for the nodes that are in none.
  State before;
  State after;
};

struct ShrinkOutcome {
  struct Row {
    std::string node;
    std::string pool;
    double cost = 0;
    int64_t moves = 0;    // Off it.
    std::string held_by;  // Why it stays.
  };

  std::vector<Row> freed;  // Both by pool and name.
  std::vector<Row> staying;
  double saving = 0;
  double bound = 0;                      // No plan saves more.
  std::optional<double> steered_saving;  // For a predicted plan: the best that was found with steering.
  bool is_priced = false;                // Otherwise each node costs 1.
  std::vector<PoolChange> pools;
  SearchEnd end = SearchEnd::kLimit;
};

struct RoomOutcome {
  struct Admitted {
    std::string pod;
    std::string node;
    std::shared_ptr<const Allocation> allocation;
  };
  struct Left {
    std::string pod;
    std::string reason;
  };

  std::vector<Admitted> admitted;  // In order, after the last move.
  std::vector<Left> left;
  std::optional<size_t> steered_pods;  // For a predicted plan: the most that were admitted with steering.
  std::vector<PoolChange> pools;
  SearchEnd end = SearchEnd::kLimit;
};

}  // namespace stowage
