#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/result.h"
#include "decode/schema.h"
#include "model/snapshot.h"

namespace stowage {

// A pod that each new node gets, if the node meets `rules`.
struct DaemonModel {
  Pod pod;
  Shared<PodSpec> rules;

  // It is bound at once, as daemons start before other pods, unless the model is still pending.
  std::optional<Pod> PodFor(const Node& node) const;
};

// Those on the node `model`, and one for each other DaemonSet. A running pod shows what webhooks add to its template.
[[nodiscard]] Result<std::vector<DaemonModel>> DaemonsLike(const std::string& model, const Snapshot& snapshot,
                                                           const Schema& schema);

// Gives each Node manifest the pods of the DaemonSets that run in the cluster.
[[nodiscard]] Result<> AddDaemonsToNodeManifests(Snapshot& snapshot, const Schema& schema);

}  // namespace stowage
