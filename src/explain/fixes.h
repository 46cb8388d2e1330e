#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "explain/moves.h"
#include "schedule/scheduler.h"

namespace stowage {

// A change after which a pod fits. Each has been tried.
struct Fix {
  enum class Kind {
    kLowerRequests,
    kAddTolerations,
    kRelaxRules,
    kUncordon,
    kFreePods,
    kAddNode,
    kSeveralEdits,
    kAddLargerNode
  };

  Kind kind = Kind::kLowerRequests;
  std::string summary;
  NodeId node{};  // Where the pod then fits; where a node is added, the one to copy.

  std::optional<Shared<PodSpec>> spec;  // The pod's spec after the change, for the kinds that change it.
  ResourceList requests;                // The lowered totals.
  ResourceList allocatable;             // What a larger node has more of.
  std::vector<Taint> taints;
  std::vector<Clearing::Departure> departures;
  std::vector<PodId> replicas;  // Running pods that need the same change.

  bool AddsNode() const { return kind == Kind::kAddNode || kind == Kind::kAddLargerNode; }
};

// Adds a new node like `model`, with its daemons and its devices.
NodeId AddCopyOfNode(const Scheduler& scheduler, Trial& trial, NodeId model);

// The smallest fix of each kind that works, for a pod that fits nowhere.
std::vector<Fix> FindFixes(Scheduler& scheduler, PodId pod, const Diagnosis& diagnosis,
                           std::span<const NodeId> by_nearness);

}  // namespace stowage
