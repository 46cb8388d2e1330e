#pragma once

#include <map>
#include <string>
#include <vector>

#include "rebalance/plan/plan.h"
#include "rebalance/policy/policy.h"

// The file that --save writes and `stowage apply` reads.
namespace stowage {

struct SavedPlan {
  struct FreedNode {
    std::string name;
    std::string uid;
  };

  std::string command;  // "rebalance", "shrink" or "make-room".
  PlanMode mode = PlanMode::kPredicted;
  std::string made;                       // The time.
  std::vector<std::string> cluster_uids;  // Of kube-system and a few nodes. Any of them identifies the cluster.
  std::string policy;                     // YAML. Empty for none.
  std::string shrink_args;                // JSON, as a policy gives them: those that still bind when it is applied.
  // The scheduler's config that it was planned with. Both may be empty.
  std::string preset;
  std::string config_file;
  std::vector<std::string> waiting_pods;  // See MoveConditions.

  // A person may strike entries from these two. Of its conditions, a move keeps only the strategy's position.
  std::vector<FreedNode> freed;
  std::vector<Move> moves;

  // By workload: how many of its pods were ready. It is written with each move, and an older plan has none.
  std::map<std::string, int32_t> ready_pods;

  // Covers all but the moves and the nodes to free. It also marks the plan's cordons.
  std::string Digest() const;
  // `rebalance` plans without cordons.
  bool Cordons() const { return command != "rebalance"; }
  [[nodiscard]] Result<Policy> ReadItsPolicy() const;
  // Fails for a plan that `stowage apply` can carry out on no cluster.
  [[nodiscard]] Result<> CheckAppliable() const;
};

// `cluster` is the one that was planned on. The caller fills in the scheduler's config.
[[nodiscard]] Result<SavedPlan> SavePlan(std::string_view command, const Plan& plan, const Policy& policy,
                                         const Cluster& cluster, Time now);

// YAML, with one line for each node and each move.
std::string FormatSavedPlan(const SavedPlan& plan);
// Whether a file that starts so was written by FormatSavedPlan.
bool LooksLikeSavedPlan(std::string_view text);
[[nodiscard]] Result<SavedPlan> ReadSavedPlan(std::unique_ptr<ByteSource> bytes, std::string_view origin);

}  // namespace stowage
