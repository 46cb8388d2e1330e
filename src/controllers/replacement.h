#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <tl/expected.hpp>
#include <vector>

#include "controllers/volumes.h"
#include "decode/schema.h"

// The one answer to "what replaces this pod, if anything?".
namespace stowage {

struct Replacement {
  // Pending, and under the evicted pod's name, which seeds the scheduler's ties.
  Pod pod;
  // To be set before it is judged: its new claims, the volumes that are bound to them at once, and the quotas of
  // which it uses more than the old pod did.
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
  // `source` has the template, and may be an older revision of `owner`.
  Result<Replacement> FromTemplate(const Pod& pod, const Workload& owner, const Workload& source) const;
  // Names the pod, and adds the claims that it lacks.
  Replacement Finish(const Pod& prototype, const Workload& owner, const Pod& old) const;

  const ObjectStore& objects_;
  const Schema& schema_;
};

// The pod as it was before it was bound, with its own claims still.
Pod Unbound(const Pod& pod, const Schema& schema);

}  // namespace stowage
