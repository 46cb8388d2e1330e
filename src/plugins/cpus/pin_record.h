#pragma once

#include <string_view>
#include <vector>

#include "model/meta.h"
#include "plugins/cpus/node_cores.h"

// A pin as annotations on its pod, which is the only place where it is stored.
namespace stowage {

// Our own annotation, which is exact, and the one that Koordinator's node agent enforces.
std::vector<Label> RecordPin(const Pin& pin, int64_t memory, const NodeCores& node);

}  // namespace stowage
