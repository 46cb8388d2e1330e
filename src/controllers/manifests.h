#pragma once

#include "controllers/admission.h"

// What the cluster's controllers would make of the manifests in a snapshot.
namespace stowage {

// Adds the pods that each workload manifest is missing, in the order of `manifests`, with their claims.
[[nodiscard]] Result<> AddMissingReplicas(const std::vector<const Workload*>& manifests, const Admission& admission,
                                          Snapshot& snapshot, std::vector<std::string>& warnings);

// Adds the claims of an unbound manifest's ephemeral volumes.
void AddEphemeralClaims(const Pod& pod, const Admission& admission, ObjectStore& objects);

// Applying the manifest of a claim or a volume again does not unbind it.
void KeepBinding(const ObjectStore& stored, Object& applied);

// Binds each new claim whose class does not wait for a pod: to a free volume, else to one that is provisioned for it.
void BindImmediateClaims(ObjectStore& objects);

// Works out `disruptions_allowed` for the budgets that have no status.
void ComputeBudgetStatuses(Snapshot& snapshot);

}  // namespace stowage
