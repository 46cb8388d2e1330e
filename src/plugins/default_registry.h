#pragma once

#include "framework/registry.h"

namespace stowage {

// Every built-in plugin, with kube-scheduler 1.34's order and weights.
Registry DefaultRegistry();

inline Schema DefaultSchema(const Features& features = {}) { return SchemaOf(DefaultRegistry(), features); }

}  // namespace stowage
