#pragma once

#include <cstdint>
#include <utility>

#include "base/aligned_vector.h"
#include "base/node_mask.h"

namespace stowage {

inline constexpr int32_t kMaxScore = 100;

using ScoreColumn = AlignedVector<int32_t>;

// Where scorers add their points, from 0 to kMaxScore for each node. The sheet applies the plugin's weight.
class ScoreSheet {
 public:
  // Sums into `column`. With a `start`, the sums begin from that instead, and it is copied only if a scorer tells nodes
  // apart.
  explicit ScoreSheet(ScoreColumn& column, const ScoreColumn* start = nullptr) : column_(column), start_(start) {}

  int32_t weight() const { return weight_; }
  void set_weight(int32_t weight) { weight_ = weight; }

  void Add(NodeId node, int32_t points) { column()[Index(node)] += points * weight_; }
  void Add(const NodeMask& nodes, int32_t points);
  // Gives the same points to every node that is being scored.
  void AddToAll(int32_t points) { common_ += points * weight_; }
  // For vector code, which must apply the weight itself and leave the other nodes as they are.
  int32_t* column() {
    if (start_) column_ = *std::exchange(start_, nullptr);
    return column_.data();
  }

  int32_t TotalOf(NodeId node) const { return Sums()[Index(node)] + common_; }
  // Narrows `nodes` to those with the highest total.
  void KeepBest(NodeMask& nodes, bool vectors) const;
  int32_t common() const { return common_; }

 private:
  const ScoreColumn& Sums() const { return start_ ? *start_ : column_; }

  ScoreColumn& column_;
  const ScoreColumn* start_;
  int32_t weight_ = 1;
  int32_t common_ = 0;
};

// Sets the entries of `nodes` to `value`.
void FillScores(ScoreColumn& column, const NodeMask& nodes, int32_t value);

}  // namespace stowage
