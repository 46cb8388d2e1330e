#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <tl/expected.hpp>
#include <vector>

#include "decode/schema.h"
#include "model/object_store.h"

// The one answer to "what replaces this pod, if anything?".
namespace stowage {

struct Replacement {
  // Pending, and under the evicted pod's name, which seeds the scheduler's ties.
  Pod pod;
  // To be set before it is judged: its new claims, and the volumes that are bound to them at once.
  std::vector<Object> objects;
  // The input lacks the owner or its template, or the owner is a custom kind, so this is a copy of the pod.
  bool guessed = false;
  // It is made only once the old pod has gone, as a StatefulSet's is.
  bool waits_for_old_pod = false;
  // Why nobody can know where it will land, if so.
  std::optional<std::string> unknown_landing;
};

struct NoReplacement {
  enum class Kind {
    kFinished,      // The pod has run to its end.
    kNoController,  // It has no owner that makes pods.
    kNotWanted,     // Its owner is being deleted, scaled down, suspended or finished.
    kFailsJob,      // The eviction would fail its Job, or its index of the Job.
    kNamesNode,     // A new pod is made, but its template's nodeName takes it past the scheduler.
    kRefused,       // Admission would refuse the new pod.
  };

  Kind kind = Kind::kNoController;
  std::string reason;  // A clause about the pod, such as "its Job shop/etl is suspended".
};

// Builds replacements from their owners' templates, with what webhooks added to the running pods.
// It holds only the two references, and reads the objects anew on each call.
class ReplacementModel {
 public:
  ReplacementModel(const ObjectStore& objects, const Schema& schema) : objects_(objects), schema_(schema) {}

  // `planned_evictions` counts the other pods of the same Job that the caller means to evict first.
  tl::expected<Replacement, NoReplacement> For(const Pod& pod, int32_t planned_evictions = 0) const;
  // The pod itself, made again whatever its owner: pending, with new ephemeral claims, and without what its node gave
  // it.
  Replacement CopyOf(const Pod& pod) const;

 private:
  const ObjectStore& objects_;
  const Schema& schema_;
};

// The pod's claims whose volumes attach to one node at a time.
std::vector<std::string> SingleNodeClaims(const Pod& pod, const ObjectStore& objects);

// Why the pod's volumes cannot follow it off its node: one attaches to one node at a time, and one of `neighbours`,
// the pods that stay there, uses it too. The pod itself and finished pods may be among them.
std::optional<std::string> WhyVolumeCannotFollow(const Pod& pod, std::span<const Pod* const> neighbours,
                                                 const ObjectStore& objects);

// The pod that a controller would make in place of `pod`: pending, and without what its node gave it.
Pod ReplacementFor(const Pod& pod, const Schema& schema);

}  // namespace stowage
