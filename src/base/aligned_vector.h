#pragma once

#include <boost/align/aligned_allocator.hpp>
#include <vector>

namespace stowage {

// Starts on a cache line, so that no vector load straddles two.
template <class T>
using AlignedVector = std::vector<T, boost::alignment::aligned_allocator<T, 64>>;

}  // namespace stowage
