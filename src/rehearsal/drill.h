#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "rehearsal/shortfall.h"

namespace stowage {

class DrillPlayer;

// What is done to which nodes.
struct Drill {
  enum class Kind { kOutage, kDrain };

  Kind kind = Kind::kOutage;
  std::string name;           // For people: a node's name, or a selector.
  std::vector<NodeId> nodes;  // In order of name.
  size_t surge = 0;           // For a drain: the new nodes of each round.
  std::string ns;             // If set, only its workloads are judged. All are played.
};

struct DrillResult {
  struct Blocked {
    std::string node;
    std::string pod;
    std::optional<std::string> budget;
    std::string reason;
    std::vector<Remedy> remedies;
  };
  // A budget that has fewer healthy pods than it wants at some time, and fewer than it had.
  struct Breach {
    std::string budget;
    int32_t desired = 0;
    int32_t lowest = 0;
    int32_t healthy = 0;  // At the end.
  };

  std::string name;
  std::string ns;
  std::vector<std::string> nodes;
  // Each has the worst first.
  std::vector<Shortfall> workloads;            // They end with fewer running pods than they had.
  std::vector<Shortfall> unknown;              // The model cannot judge whether they do.
  std::vector<Shortfall> down_until_replaced;  // They recover, but for a while none of their pods runs.
  std::vector<Breach> under_budget;
  std::vector<std::string> warnings;

  // Of a drain.
  std::vector<Blocked> blocked;
  int32_t rounds = 0;
  int32_t nodes_drained = 0;

  bool IsStuck() const { return !workloads.empty() || !blocked.empty(); }
  size_t CountDown() const;
  // Those that ran before the drill.
  int64_t CountMissingPods() const;
};

// Whether the first did more harm. Bare pods count after the workloads that have a controller.
bool IsWorseDrill(const DrillResult& a, const DrillResult& b);

// One drill for each node if `label` is "node", and otherwise for each value of that label.
[[nodiscard]] Result<std::vector<Drill>> DrillsForEach(const Cluster& cluster, Drill::Kind kind,
                                                       const std::string& label);

// Each starts from the baseline. `on_progress` is called after each.
std::vector<DrillResult> RunDrills(Baseline& baseline, const std::vector<Drill>& drills,
                                   const std::function<void()>& on_progress = {});
// The same, without looking for remedies.
DrillResult RunDrill(const DrillPlayer& player, const Drill& drill);

}  // namespace stowage
