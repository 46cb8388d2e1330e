#pragma once

#include <cstdint>
#include <utility>

#include "base/aligned_vector.h"
#include "base/node_mask.h"

namespace stowage {

inline constexpr int32_t kMaxScore = 100;

// Narrow, since every decision passes over it several times.
using ScoreColumn = AlignedVector<int16_t>;
// The most that the weights of the plugins in one column may add up to.
inline constexpr int32_t kMostColumnWeight = INT16_MAX / kMaxScore;

// Where scorers add their points, from 0 to kMaxScore for each node. It applies the plugin's weight.
class NodeScores {
 public:
  // Sums into `column`. With a `start`, the sums begin from that instead, and it is copied only if a scorer tells nodes
  // apart.
  explicit NodeScores(ScoreColumn& column, const ScoreColumn* start = nullptr) : column_(column), start_(start) {}

  int32_t weight() const { return weight_; }
  void set_weight(int32_t weight) { weight_ = weight; }

  void Add(NodeId node, int32_t points) {
    int16_t& sum = column()[Index(node)];
    sum = static_cast<int16_t>(sum + points * weight_);
  }
  void Add(const NodeMask& nodes, int32_t points);
  // Gives the same points to every node that is being scored.
  void AddToAll(int32_t points) { common_ += points * weight_; }
  // For vector code, which must apply the weight itself and leave the other nodes as they are.
  int16_t* column() {
    if (start_) column_ = *std::exchange(start_, nullptr);
    return column_.data();
  }
  // Counts in the weighted points of plugins that are too heavy for the column. They must outlive it.
  void SetHeavyPoints(const IdVector<NodeId, int32_t>& points) { heavy_ = &points; }

  int32_t TotalOf(NodeId node) const { return Sums()[Index(node)] + common_ + (heavy_ ? (*heavy_)[node] : 0); }
  // Narrows `nodes` to those with the highest total.
  void KeepTopScored(NodeMask& nodes, bool vectors) const;
  int32_t common() const { return common_; }
  // Whether the sums are still those of `start`, but for the common points.
  bool IsAtStart() const { return start_ != nullptr; }

 private:
  const ScoreColumn& Sums() const { return start_ ? *start_ : column_; }

  ScoreColumn& column_;
  const ScoreColumn* start_;
  const IdVector<NodeId, int32_t>* heavy_ = nullptr;
  int32_t weight_ = 1;
  int32_t common_ = 0;
};

// Sets the entries of `nodes` to 0.
void ClearScores(ScoreColumn& column, const NodeMask& nodes);

}  // namespace stowage
