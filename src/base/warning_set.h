#pragma once

#include <string>
#include <utility>
#include <vector>

#include "base/flat_map.h"

namespace stowage {

// Warnings about a cluster's objects. A fault is met each time its node is read, and reported only the first time.
class WarningSet {
 public:
  void Add(std::string warning) {
    if (seen_.size() >= kMostRemembered) seen_.clear();
    if (seen_.insert(HashText(warning)).second && fresh_.size() < kMostRemembered) fresh_.push_back(std::move(warning));
  }
  std::vector<std::string> Take() { return std::exchange(fresh_, {}); }

 private:
  static constexpr size_t kMostRemembered = 16384;

  FlatSet<uint64_t> seen_;
  std::vector<std::string> fresh_;
};

}  // namespace stowage
