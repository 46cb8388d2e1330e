#pragma once

#include <array>
#include <optional>

#include "framework/node_scores.h"
#include "syntax/field.h"

namespace stowage {

// A score for each whole percent of utilization.
using ScoreShape = std::array<double, kMaxScore + 1>;

// Reads a config's points of `utilization` and `score`, and joins them by straight lines. Nothing if there are none.
std::optional<ScoreShape> DecodeScoreShape(Field points);

}  // namespace stowage
