#pragma once

#include <boost/align/aligned_allocator_adaptor.hpp>
#include <vector>

namespace stowage {

// Starts on a cache line, so that no vector load straddles two. The adaptor pads a plain allocation, which is several
// times as quick as an aligned one.
template <class T>
using AlignedVector = std::vector<T, boost::alignment::aligned_allocator_adaptor<std::allocator<T>, 64>>;

}  // namespace stowage
