#pragma once

#include <string_view>
#include <vector>

#include "cpus/node_cores.h"
#include "model/meta.h"

// A pin as annotations on its pod, which is the only place where it is stored.
namespace stowage {

// {"shareBase": 100, "cores": {"4": 100, "5": 30}}
inline constexpr std::string_view kCpusAnnotation = "stowage/cpus";
// What Koordinator's node agent enforces: {"cpuset": "4-5", "numaNodeResources": [...]}
inline constexpr std::string_view kResourceStatusAnnotation = "scheduling.koordinator.sh/resource-status";

std::vector<Label> RecordPin(const Pin& pin, int64_t memory, const NodeCores& node);

}  // namespace stowage
