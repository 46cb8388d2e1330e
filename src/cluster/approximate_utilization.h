#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "base/aligned_vector.h"
#include "base/node_mask.h"

namespace stowage {

// How much of one resource each node has free, as a share in 16 bits, so that a pass over all nodes stays within the
// CPU's near caches. The share in use is rounded down, and stops at kWhole.
class ApproximateUtilization {
 public:
  static constexpr int kPercentBits = 9;
  static constexpr uint16_t kWhole = 100 << kPercentBits;

  // A request, ready to become each node's share: (scaled * reciprocal >> 16) << shift.
  struct Request {
    uint16_t scaled = 0;
    int shift = 0;

    // That, plus the node's own share, is below the true sum by less than this power of two. Four steps round down.
    uint16_t Error() const { return static_cast<uint16_t>(4 << shift); }
  };

  // Nothing if the request so dwarfs the smallest node that the error would be large.
  std::optional<Request> Scale(int64_t request) const {
    constexpr int kMostShift = 4;
    double scaled = static_cast<double>(request) * (kWhole / unit_);
    for (int shift = 0; shift <= kMostShift; ++shift, scaled /= 2) {
      if (scaled <= UINT16_MAX) return Request{static_cast<uint16_t>(scaled), shift};
    }
    return std::nullopt;
  }
  // Whether each of `nodes` has some of the resource. The shares of the others mean nothing.
  bool Covers(const NodeMask& nodes) const { return lacking_count_ == 0 || !nodes.Intersects(lacking_); }

  const uint16_t* reciprocal() const { return reciprocal_.data(); }
  // By the pods' requests, and by what they count for in a score. The two are one array while they are equal.
  const uint16_t* free_by_requests() const { return free_by_requests_.data(); }
  const uint16_t* free_by_scores() const { return unequal_count_ == 0 ? free_by_requests() : free_by_scores_.data(); }

  // Call it before a capacity is set. If it gives true, every other node's must be set again.
  bool LowerUnitFor(double capacity);
  void SetCapacity(NodeId node, double capacity);
  // Both are fractions of the node.
  void SetUse(NodeId node, double requested, double scored) {
    uint16_t& by_requests = free_by_requests_[Index(node)];
    uint16_t& by_scores = free_by_scores_[Index(node)];
    unequal_count_ -= by_requests != by_scores ? 1 : 0;
    by_requests = FreeShare(requested);
    by_scores = FreeShare(scored);
    unequal_count_ += by_requests != by_scores ? 1 : 0;
  }
  void Resize(size_t capacity);

 private:
  static uint16_t FreeShare(double used) {
    return static_cast<uint16_t>(kWhole - static_cast<uint16_t>(std::min(used, 1.0) * kWhole));
  }

  double unit_ = 0x1p63;  // A power of two, and at most any capacity but 0.
  AlignedVector<uint16_t> reciprocal_;
  AlignedVector<uint16_t> free_by_requests_;
  AlignedVector<uint16_t> free_by_scores_;
  size_t unequal_count_ = 0;
  NodeMask lacking_;
  size_t lacking_count_ = 0;
};

}  // namespace stowage
