#pragma once

#include <optional>
#include <string>

#include "decode/kinds.h"
#include "model/workload.h"
#include "syntax/object_stream.h"

// The API server's rules that Stowage's readers let pass, since the other commands have no need of them.
// Each gives the reason for a refusal, or nothing.
namespace stowage {

// `kind` is null for one that Stowage does not read.
std::optional<std::string> WhyManifestIsInvalid(Field object, TypeName type, const KindInfo* kind);

// Of a pod's spec, little but the images can be changed. What admission added to the stored one is no change.
std::optional<std::string> WhyPodCannotChange(const Pod& stored, const PodSpec& wanted);

}  // namespace stowage
