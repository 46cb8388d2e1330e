#pragma once

#include <string>

#include "rehearsal/check.h"
#include "report/html/page.h"

namespace stowage {

void ReportCheck(const CheckResult& result, Output& out);

// `question` says what was played over what.
Page CheckPage(const CheckResult& result, const std::string& question);

}  // namespace stowage
