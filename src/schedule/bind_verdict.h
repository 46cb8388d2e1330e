#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "schedule/scheduler.h"

namespace stowage {

// What we make of a node that another scheduler chose for a pod.
struct BindVerdict {
  // From best to worst.
  enum class Kind { kFirst, kFeasible, kRefused, kUnjudged };
  static constexpr std::array<std::string_view, 4> kNames = {"first", "feasible", "refused", "unjudged"};

  Kind kind = Kind::kFirst;
  std::string plugin;  // That refuses the node, or that does most to put another ahead.
  std::string reason;
  int32_t score_gap = 0;
  bool depends_on_order = false;  // Whether binds of about the same time could, in another order, change it.

  std::string_view name() const { return kNames.at(static_cast<size_t>(kind)); }
};

// The pod must be unplaced.
BindVerdict JudgeBind(Scheduler& scheduler, PodId pod, std::string_view node);

// The verdicts so far, in bounded memory.
struct BindTally {
  struct Group {
    size_t binds = 0;
    // The first of them.
    std::string pod;
    std::string node;
    std::string reason;
  };

  std::array<size_t, BindVerdict::kNames.size()> binds{};
  size_t reordered = 0;  // Those whose verdict was better in the order in which the pods were queued.
  std::map<std::pair<BindVerdict::Kind, std::string>, Group> differences;  // By plugin.

  void Add(const BindVerdict& verdict, std::string_view pod, std::string_view node);
};

}  // namespace stowage
