#pragma once

#include <array>

#include "plugins/devices/gpus/gpu_request.h"

namespace stowage {

// A number for each size from 0 to a whole GPU, in percent.
using BySize = std::array<double, kWholeGpu + 1>;

// What the free part of a GPU is worth, in percent of a free GPU, to pods that ask for shares in these proportions.
//
// Packing shares on the fewest GPUs is a cutting-stock problem. Its dual gives each size a price, and a free share is
// worth the dearest set of shares that fits in it. So a share that fits beside no other costs a whole GPU, and a free
// share is worth nothing if the shares that fit in it have room to spare elsewhere.
BySize FreeShareValues(const BySize& pods_by_share);

}  // namespace stowage
