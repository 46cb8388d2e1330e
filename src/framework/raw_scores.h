#pragma once

#include <cstdint>

#include "base/aligned_vector.h"
#include "framework/node_scores.h"

namespace stowage {

struct ScoreRange {
  int64_t least = 0;
  int64_t most = 0;
};

// Turns raw scores into points along a straight line, rounding down. Values beyond either end count as that end.
struct ScoreScale {
  int64_t zero = 0;            // The value that earns nothing.
  int64_t full = 1;            // The value that earns kMaxScore. It may be the lower of the two, but not equal.
  bool reversed = false;       // Gives kMaxScore less those points.
  bool divides_first = false;  // As upstream's InterPodAffinity does, which can come out one point lower.
};

// A raw score for each of some nodes, in a column that is passed over in vectors.
class RawScores {
 public:
  // Starts with no node.
  void Reset(size_t capacity);
  // Takes in more nodes, at this value.
  void Include(const NodeMask& nodes, double value);
  void Add(const NodeMask& nodes, double value);
  // `counts` has one for each node.
  void Add(const AlignedVector<int32_t>& counts, double weight);

  // Both round each value to the nearest whole number. There must be a node.
  ScoreRange range() const;
  void Award(NodeScores& scores, const ScoreScale& scale) const;

 private:
  NodeMask nodes_;
  AlignedVector<double> values_;
};

}  // namespace stowage
