#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>

#include "base/aligned_vector.h"
#include "base/node_mask.h"

namespace stowage {

// How full each node is of one resource, in 16 bits, so that a pass over all nodes stays within the CPU's near caches.
// A share is rounded down, and stops at kWhole.
class ApproximateUtilization {
 public:
  static constexpr int kPercentBits = 9;
  static constexpr uint16_t kWhole = 100 << kPercentBits;

  // A request, ready to become each node's share: (scaled * reciprocal >> 16) << shift.
  struct Request {
    uint16_t scaled = 0;
    int shift = 0;

    // How far that, plus the node's own share, may be below the true sum.
    uint16_t Error() const { return static_cast<uint16_t>((3 << shift) + 1); }
  };

  // Nothing if the request so dwarfs the smallest node that the error would be large.
  std::optional<Request> Scale(int64_t request) const;
  // Whether each of `nodes` has some of the resource. The shares of the others mean nothing.
  bool Covers(const NodeMask& nodes) const { return lacking_count_ == 0 || !nodes.Intersects(lacking_); }

  const uint16_t* reciprocal() const { return reciprocal_.data(); }
  const uint16_t* requested() const { return requested_.data(); }
  const uint16_t* scored() const { return scored_.data(); }

  // `capacities` has every node's, with this one's new value.
  void SetCapacity(NodeId node, std::span<const double> capacities);
  // Both are fractions of the node.
  void SetUse(NodeId node, double requested, double scored) {
    requested_[Index(node)] = static_cast<uint16_t>(std::min(requested, 1.0) * kWhole);
    scored_[Index(node)] = static_cast<uint16_t>(std::min(scored, 1.0) * kWhole);
  }
  void Resize(size_t capacity);

 private:
  uint16_t ReciprocalOf(double capacity) const;

  double unit_ = 0x1p63;  // A power of two, and at most any capacity but 0.
  AlignedVector<uint16_t> reciprocal_;
  AlignedVector<uint16_t> requested_;
  AlignedVector<uint16_t> scored_;
  NodeMask lacking_;
  size_t lacking_count_ = 0;
};

}  // namespace stowage
