#pragma once

#include <algorithm>

#include "base/flat_map.h"
#include "base/shared.h"

namespace stowage {

// Makes equal values share one copy. Values that nobody else holds are dropped as the pool grows.
template <class T>
class Interner {
 public:
  Shared<T> Intern(Shared<T> value) {
    if (pool_.size() >= sweep_at_) {
      boost::unordered::erase_if(pool_, [](const Shared<T>& held) { return held.IsLastCopy(); });
      sweep_at_ = std::max(kFirstSweep, 2 * pool_.size());
    }
    return *pool_.insert(std::move(value)).first;
  }

 private:
  static constexpr size_t kFirstSweep = 1024;

  FlatSet<Shared<T>> pool_;
  size_t sweep_at_ = kFirstSweep;
};

}  // namespace stowage
