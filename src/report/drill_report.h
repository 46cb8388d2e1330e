#pragma once

#include <string>
#include <vector>

#include "rehearsal/drill.h"
#include "report/html/page.h"

namespace stowage {

void ReportDrills(Drill::Kind kind, const std::vector<DrillResult>& results, Output& out);

// `question` says what was played over what.
Page DrillPage(Drill::Kind kind, const std::vector<DrillResult>& results, const std::string& question);

// Those of all the drills, each once.
std::vector<std::string> WarningsOf(const std::vector<DrillResult>& results);

}  // namespace stowage
