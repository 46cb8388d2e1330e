#pragma once

#include <optional>

#include "base/aligned_vector.h"
#include "cluster/approximate_utilization.h"

namespace stowage {

// One resource over all nodes. The sums are exact; the arrays beside them are the views that vector code reads.
struct ResourceArrays {
  // Below this, doubles give exactly the scores of integer arithmetic.
  static constexpr int64_t kHugeCapacity = int64_t{1} << 43;

  struct Sums {
    __int128_t requested = 0;
    __int128_t scored = 0;
    int64_t allocatable = 0;
    double reciprocal = 0;  // Repeated here, so that placing a pod reads one record.
  };

  struct Doubles {
    AlignedVector<double> capacity;
    AlignedVector<double> reciprocal;  // 0 where the node has none.
    AlignedVector<double> requested;
    AlignedVector<double> scored;
  };

  static int64_t Saturate(__int128_t sum) { return sum > INT64_MAX ? INT64_MAX : static_cast<int64_t>(sum); }

  void Resize(size_t nodes);
  void SetAllocatable(NodeId node, int64_t allocatable);
  // Call it after a change to the node's sums.
  void UpdateViews(NodeId node);
  // Estimates often settle every decision, so these are made when first read, and kept up to date from then on.
  const Doubles& doubles() const;

  bool scorable = true;  // Pod slots are never scored, so their use needs no views.
  IdVector<NodeId, Sums> sums;
  AlignedVector<int64_t> free;
  std::vector<int64_t> least_free;
  NodeMask huge;
  ApproximateUtilization utilization;

 private:
  mutable std::optional<Doubles> doubles_;
};

}  // namespace stowage
