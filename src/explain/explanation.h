#pragma once

#include <optional>
#include <string>
#include <vector>

#include "explain/fixes.h"
#include "explain/gang_verdict.h"
#include "schedule/batch.h"
#include "schedule/scheduler.h"

namespace stowage {

// A node that nearly takes a pod.
struct NearMiss {
  NodeId node{};
  std::vector<std::string> shortfalls;  // At least one for each failing filter.
};

// One pod, judged alone against the cluster as it is. A running pod is judged as its replacement would be.
struct Explanation {
  PodId pod{};
  std::optional<std::string> not_replaced;     // Why a running pod would have no replacement. A copy is then judged.
  std::optional<std::string> unknown_landing;  // Why the verdict on its replacement is only a guess.
  std::optional<std::string> skipped;          // If set, nothing below is.
  Diagnosis diagnosis;
  ScoreTable scores;
  Decision decision;
  // For a member of a gang. The decision is then the gang's, and the diagnosis and the scores are of the pod alone.
  std::shared_ptr<const GangVerdict> gang;

  // Where no node is feasible.
  std::vector<std::string> causes;  // Sentences on what keeps it off every node, such as a claim that is not bound.
  std::string brief_cause;
  std::optional<std::string> too_large;  // See WhyTooLarge.
  std::vector<NearMiss> nearest;
  NodeMask
      unresolvable;  // Nodes that its selectors, tolerations or volumes rule out: pools that it was never meant for.
  std::vector<Fix> fixes;

  // What `stowage make-room` can do for it. Explain leaves this to its caller.
  struct Room {
    std::string node;
    size_t moves = 0;
  };
  std::optional<Room> room;
};

// Leaves the cluster as it was.
Explanation Explain(Scheduler& scheduler, PodId pod, GangVerdicts* verdicts = nullptr);

// Replicas share an answer, so this explains the first pod of each class.
std::vector<Explanation> ExplainEachClass(Scheduler& scheduler, const std::vector<PodMessage>& pods);

}  // namespace stowage
