#pragma once

#include "rebalance/saved/resume.h"
#include "report/output.h"

namespace stowage {

void ReportApplied(const AppliedPlan& applied, Output& out);
// For what PreviewPlan gives.
void ReportPreview(const AppliedPlan& preview, Output& out);

}  // namespace stowage
