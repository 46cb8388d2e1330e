#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <vector>

#include "base/result.h"
#include "rebalance/plan/plan.h"

namespace stowage {

// What became of one move on a live cluster.
struct MoveResult {
  enum class Outcome {
    kEvicted,  // No replacement was seen to land.
    kLanded,   // On a node that was foreseen.
    kMissed,   // On another.
    kSkipped,  // The move no longer stood when its turn came.
    kRefused,  // By the API server.
  };

  Move move;
  Outcome outcome = Outcome::kEvicted;
  std::string landed;
  std::string reason;  // Why it was skipped or refused.

  bool WasEvicted() const { return outcome != Outcome::kSkipped && outcome != Outcome::kRefused; }
};

inline std::string_view NameOf(MoveResult::Outcome outcome) {
  constexpr std::array kNames = {"evicted", "landed", "missed", "skipped", "refused"};
  return kNames.at(static_cast<size_t>(outcome));
}

// One plan carried out, with the moves of any plans that had to follow it.
struct PassResult {
  Plan plan;
  std::vector<MoveResult> moves;
  std::string stopped;  // Why it ended with work left, if it did.
  std::optional<Error> error;

  size_t Count(MoveResult::Outcome outcome) const {
    return static_cast<size_t>(std::ranges::count(moves, outcome, &MoveResult::outcome));
  }
};

}  // namespace stowage
