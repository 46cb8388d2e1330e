#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/result.h"
#include "controllers/admission.h"
#include "decode/schema.h"

// From a workload's template to its pods.
namespace stowage {

// The workload that controls `pod`, or null if the input lacks it.
const Workload* FindController(const ObjectMeta& pod, const ObjectStore& objects);

// A pod that exists, beside the template that it was made from. What it has beyond that came from webhooks.
struct Precedent {
  const Pod* pod = nullptr;
  const Workload* source = nullptr;
  bool source_is_certain = false;  // Otherwise `source` is the owner as it is now, which may have changed since.
  bool is_outdated = false;        // It is known to be of another revision than its owner's.
};

// `owner` must control `pod`.
Precedent PrecedentOf(const Pod& pod, const Workload& owner, const ObjectStore& objects);

// The revision that a StatefulSet makes pods below its partition from. Null if the input lacks it.
const Workload* CurrentRevisionOf(const Workload& stateful_set, const ObjectStore& objects);

// What all new pods of a template have in common once they are admitted: all but a name, an owner and their own claims.
// Fails where admission does.
[[nodiscard]] Result<Pod> MakePrototype(const Workload& source, const std::optional<Precedent>& precedent,
                                        Admission admission, const Schema& schema);

struct Replica {
  Pod pod;
  std::vector<PersistentVolumeClaim> claims;  // Those that are made for it, unless they exist.
};

// One pod of `owner`, with the labels and claims that follow from its name.
// Its ephemeral claims are named after `claim_prefix`, or else after the pod, as they are in a cluster.
Replica MakeReplica(const Pod& prototype, const Workload& owner, std::string name, std::string_view claim_prefix = {});

// A pod that stands for a template must not keep the claims that were made for its own ephemeral volumes.
Pod WithoutEphemeralClaims(Pod pod);

// The number at the end of a StatefulSet's pod's name.
std::optional<int64_t> OrdinalOf(std::string_view pod_name);

}  // namespace stowage
