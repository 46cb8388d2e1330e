#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace stowage {

class Allocation;
struct RoomOutcome;
struct ShrinkOutcome;

enum class PlanMode {
  kUnverified,  // The pods that the descheduler would evict, with no landings.
  kPredicted,   // Another scheduler places the replacements.
  kSteered,     // Stowage places them, and holds room for each.
};

// The percentages that a utilization strategy classifies nodes by, for each resource that it tracks.
struct UtilizationBounds {
  std::vector<double> lower;
  std::vector<double> upper;
};

// What the planner knew of the whole cluster when it chose a move, so that MoveCheck need not find it out again.
// Moves share the parts that they have in common.
struct MoveConditions {
  size_t strategy = 0;  // Its place in the order in which the policy's strategies run.
  // For each of those strategies. Empty for one that does not go by utilization.
  std::shared_ptr<const std::vector<UtilizationBounds>> bounds;
  // Where its node is being emptied: all the pods that leave it, in order.
  std::shared_ptr<const std::vector<std::string>> leaving_pods;
  // For Shrink and MakeRoom: the nodes that no replacement may land on.
  std::shared_ptr<const std::vector<std::string>> closed_nodes;
  // For MakeRoom: the Pending pods that its plan admits. Empty if it admits a manifest's, which may come at any time.
  std::shared_ptr<const std::vector<std::string>> waiting_pods;
};

// Pods are named "namespace/name".
struct Move {
  std::string pod;
  std::string uid;
  std::string workload;  // See OwnerKeyOf.
  std::string from;
  std::string to;             // Empty where the landing is not known, or nothing replaces the pod.
  size_t other_landings = 0;  // Nodes that the scheduler may pick instead, each as acceptable.
  std::string strategy;
  std::string profile;
  std::string reason;
  int32_t wave = 1;
  std::string waits_for;      // What keeps it out of an earlier wave.
  bool only_replica = false;  // Its workload is down until the replacement is ready.
  bool awaits_node = false;   // Its replacement fits nowhere until an autoscaler adds a node.
  MoveConditions conditions;
  std::shared_ptr<const Allocation> allocation;  // What a steered replacement gets, such as its GPUs. May be null.
};

struct KeptPod {
  std::string pod;
  std::string node;
  std::string strategy;
  std::string profile;
  std::string reason;
  bool capped = false;  // One of the policy's eviction caps kept it.
};

struct StrategyTime {
  std::string strategy;
  std::string profile;
  double seconds = 0;
};

enum class NodeClass { kUnderutilized, kAppropriate, kOverutilized, kEmpty };

std::string_view NameOf(NodeClass node_class);
std::string_view NameOf(PlanMode mode);

// How one utilization strategy sees the nodes. Percentages are in the order of `resources`.
struct UtilizationReport {
  struct Load {
    NodeClass node_class = NodeClass::kAppropriate;
    std::vector<double> percent;
  };
  struct Row {
    std::string node;
    Load before;
    Load after;
    std::string reason;   // The figure that decided its class before the plan.
    std::string blocker;  // Why HighNodeUtilization does not empty it.
  };

  std::string strategy;
  std::string profile;
  std::string subject;    // Which of a plugin's pools or pods it is about. Empty for all.
  bool measured = false;  // Otherwise the figures are requests.
  std::vector<std::string> resources;
  std::vector<double> lower;
  std::vector<double> upper;  // Empty for a strategy that has no target.
  std::vector<Row> nodes;     // By name.
};

// What rebalancing would do, as plain values.
struct Plan {
  PlanMode mode = PlanMode::kPredicted;
  std::vector<Move> moves;  // In the order to make them. Each was verified on what the earlier ones leave.
  std::vector<KeptPod> kept;
  std::vector<UtilizationReport> utilization;
  std::vector<std::string> notes;
  std::vector<StrategyTime> times;   // How long each took to plan.
  std::vector<std::string> cordons;  // The moves count on these nodes being cordoned first.
  // Each is null unless that strategy ran.
  std::shared_ptr<const ShrinkOutcome> shrink;
  std::shared_ptr<const RoomOutcome> room;

  int32_t Waves() const { return moves.empty() ? 0 : moves.back().wave; }
  // The nodes that some strategy put in this class before the plan, by name.
  std::vector<std::string> NodesIn(NodeClass node_class) const;
};

}  // namespace stowage
