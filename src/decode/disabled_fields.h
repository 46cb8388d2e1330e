#pragma once

#include "model/features.h"
#include "model/object.h"

// The decoders read the fields of every version, since a dump may say only at its end which version it is from. These
// then take out what a scheduler with the given features would not see.
namespace stowage {

// Nothing where that leaves the spec as it is.
std::optional<PodSpec> WithoutDisabledFields(const PodSpec& spec, const Features& features);

// For an object that has just been decoded. It returns whether it changed the object.
bool DropDisabledFields(Object& object, const Features& features);

}  // namespace stowage
