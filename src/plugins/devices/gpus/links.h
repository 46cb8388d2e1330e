#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace stowage {

// The groups that a device is in, widest first: socket, NUMA node and PCIe switch, say.
using LinkPath = std::span<const int32_t>;

// The positions of the `count` devices that are linked most closely, in rising order. They come from the narrowest
// level at which one group has enough, and there from the group with the fewest to spare, so that large groups stay
// whole. The paths must be of one length, and at least `count` in number.
std::vector<size_t> PickClosest(std::span<const LinkPath> devices, size_t count);

}  // namespace stowage
