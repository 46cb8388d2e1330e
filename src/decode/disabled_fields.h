#pragma once

#include <optional>

#include "model/features.h"
#include "model/object_store.h"

// The decoders read the fields of every version, since a dump may say only at its end which version it is from. These
// then take out what a scheduler with the given features would not see.
namespace stowage {

// Nothing where that leaves the spec as it is.
std::optional<PodSpec> WithoutDisabledFields(const PodSpec& spec, const Features& features);

// Each returns whether it changed anything.
bool DropDisabledFields(Workload& workload, const Features& features);
bool DropDisabledFields(Object& object, const Features& features);

void DropDisabledFields(ObjectStore& objects, const Features& features);

}  // namespace stowage
