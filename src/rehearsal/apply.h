#pragma once

#include <span>
#include <string>
#include <vector>

#include "rehearsal/rehearsal.h"

// What `kubectl apply` and the API server make of a release's objects.
namespace stowage {

// For all but workloads, and before any of those.
void ApplyObjects(Rehearsal& rehearsal, std::span<const Object> objects);

// The manifest with what applying it keeps of the stored workload, which may be null: its count, and its status.
Workload MergeWithStored(Workload manifest, const Workload* stored);

// Wakes its controller, or leaves on the owner why it is refused. `is_new` makes it anew even if its name is taken.
OwnerId ApplyWorkload(Rehearsal& rehearsal, const Workload& manifest, bool is_new);

// What differs, for people: "image", "cpu 500m → 750m". Empty if nothing does.
std::vector<std::string> DescribeChanges(const Workload& stored, const Workload& applied);

}  // namespace stowage
