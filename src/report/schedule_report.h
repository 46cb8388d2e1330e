#pragma once

#include "report/output.h"
#include "schedule/batch.h"

namespace stowage {

struct Timings {
  double load_seconds = 0;
  double decide_seconds = 0;
};

// `lost` are the pods that a drained node took with it and that nothing would make again.
void ReportSchedule(const Cluster& cluster, const BatchResult& result, const std::vector<std::string>& lost,
                    Timings timings, Output& out);

}  // namespace stowage
