#pragma once

#include <span>

#include "plugins/cpus/cores.h"

// How many replicas a set of cores holds, exactly, and without listing them.
//
// N replicas fit if each core can be given w wholes and f parts within its free pieces, with w + f <= N, so that the
// wholes add up to N * whole and the parts to N. A core's most parts, as a function of its wholes, is the floor of a
// concave function. So handing out wholes along the cores' concave hulls, cheapest first, leaves one core less than one
// part below its hull, and that is the integer optimum.
namespace stowage {

struct CorePool {
  std::span<const Core> cores;
  int64_t may_share = INT64_MAX;  // How many more of them may become shared.
};

struct CoreLoad {
  int64_t wholes = 0;
  int64_t parts = 0;
};

// One pass over the cores, unless some are oversold.
int64_t CountReplicas(CorePool pool, const CoreRequest& request);

// What each core gives for exactly this many replicas. Nothing if they do not fit.
std::optional<std::vector<CoreLoad>> SpreadLoad(CorePool pool, const CoreRequest& request, int64_t replicas);

}  // namespace stowage
