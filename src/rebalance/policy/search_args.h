#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "rebalance/policy/policy_fields.h"

// The args of the strategies that search. `shrink` and `make-room` fill them in from their flags.
namespace stowage {

struct SearchArgs {
  Duration time_limit = std::chrono::seconds(10);
  std::optional<int64_t> iterations;  // It takes the place of the time limit.
  std::optional<int64_t> max_moves;
  std::string pool_label;  // Empty for the labels of the usual providers.
  // A predicted plan may count on its nodes being cordoned first. Only `stowage apply` does that.
  bool may_cordon = false;
};

// For an hour, by instance type.
using Prices = std::map<std::string, double, std::less<>>;

struct ShrinkArgs : SearchArgs {
  static constexpr std::string_view kName = "Shrink";
  static constexpr int32_t kMostHeadroom = 99;

  Prices prices;
  Selector nodes;                                         // Those that may go.
  int32_t headroom = 0;                                   // In percent of CPU and of memory.
  std::map<std::string, int64_t, std::less<>> min_nodes;  // By pool. "*" stands for each that is not named.
  std::string survive;                                    // "node", a label, or empty.
};

struct MakeRoomArgs : SearchArgs {
  static constexpr std::string_view kName = "MakeRoom";

  PodScope scope;                 // Of the pods to admit.
  std::vector<std::string> pods;  // If there are any, only these.
};

ShrinkArgs DecodeShrink(Field args);
MakeRoomArgs DecodeMakeRoom(Field args);

}  // namespace stowage
