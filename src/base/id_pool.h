#pragma once

#include <vector>

#include "base/ids.h"

namespace stowage {

// Hands out dense ids, and takes them back for reuse.
template <class Id>
class IdPool {
 public:
  // The first `taken` ids are in use.
  explicit IdPool(size_t taken = 0) : end_(taken) {}

  // Every id so far is below this, so it is the length that a table by id needs.
  size_t end() const { return end_; }

  Id Take() {
    if (free_.empty()) return IdAt<Id>(end_++);
    const Id id = free_.back();
    free_.pop_back();
    return id;
  }
  void Release(Id id) { free_.push_back(id); }

 private:
  size_t end_;
  std::vector<Id> free_;
};

}  // namespace stowage
