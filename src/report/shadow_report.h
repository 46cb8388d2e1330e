#pragma once

#include "report/output.h"
#include "schedule/bind_verdict.h"

namespace stowage {

// The summary of `run --shadow`.
void WriteShadowSummary(const BindTally& tally, Output& out);

}  // namespace stowage
