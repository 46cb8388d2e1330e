#pragma once

#include <span>
#include <string>
#include <vector>

#include "rehearsal/rehearsal.h"
#include "rehearsal/release.h"

// What `kubectl apply` and the API server make of a release's objects.
namespace stowage {

// For all but workloads. Returns those that are refused, or may be.
std::vector<RefusedObject> ApplyObjects(Rehearsal& rehearsal, std::span<const Release::Other> objects);

// The manifest with what applying it keeps of the stored workload, which may be null: its count, and its status.
Workload MergeWithStored(Workload manifest, const Workload* stored);

// Wakes its controller, or leaves on the owner why it is refused. A hook is made anew even if its name is taken.
OwnerId ApplyWorkload(Rehearsal& rehearsal, const Release::Item& item);

// What differs, for people: "image", "cpu 500m → 750m". Empty if nothing does.
std::vector<std::string> DescribeChanges(const Workload& stored, const Workload& applied);

}  // namespace stowage
