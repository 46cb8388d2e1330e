#pragma once

#include "deploy/deploy_plan.h"
#include "report/output.h"

namespace stowage {

// A table or JSON gives the plan. YAML gives its pods, ready for `kubectl create`.
[[nodiscard]] Result<> ReportDeploy(const Cluster& cluster, const WorkloadTemplate& workload_template,
                                    const DeployPlan& plan, std::string_view pool_label, Output& out);

}  // namespace stowage
