#pragma once

#include <string_view>
#include <vector>

#include "bench/shapes.h"

// Clusters that are common in production and hard on a scheduler's caches.
namespace stowage::bench {

// The first is "plain", which has no rules and is the one to compare with.
std::vector<std::string_view> AwkwardShapeNames();

// About `pods` pods, a tenth of them pending, on nodes of 32 cores. The name must be one of those above.
void WriteAwkwardShape(std::string_view name, int nodes, int pods, const ObjectWriter& write);

}  // namespace stowage::bench
