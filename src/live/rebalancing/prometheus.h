#pragma once

#include <functional>
#include <stop_token>

#include "kube/rest_config.h"
#include "rebalance/planner.h"

namespace stowage {

// Runs a policy's Prometheus queries, and waits for the answers. `cluster` gives an authority to trust, and the way to
// the Secret that holds a token. It may fail where the policy names no Secret.
[[nodiscard]] Result<PrometheusSamples> QueryPrometheus(const MetricsSources& sources,
                                                        const std::function<Result<RestConfig>()>& cluster,
                                                        const std::stop_token& stop);

// The reply to an instant query, by the label `instance`.
[[nodiscard]] Result<PrometheusSamples::mapped_type> DecodeNodeSamples(Field reply);

}  // namespace stowage
