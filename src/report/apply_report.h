#pragma once

#include "rebalance/saved/resume.h"
#include "report/output.h"

namespace stowage {

void ReportApplied(const AppliedPlan& applied, Output& out);

}  // namespace stowage
