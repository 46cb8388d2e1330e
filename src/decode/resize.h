#pragma once

#include "model/pod_spec.h"
#include "syntax/field.h"

namespace stowage {

// Notes in `spec` what the pod holds, where its `status` shows a resize in place that is unfinished. It holds the most
// of what it has and what it asks for, unless the resize is `infeasible` and so will never be given.
void DecodeResize(Field status, bool infeasible, PodSpec& spec);

}  // namespace stowage
