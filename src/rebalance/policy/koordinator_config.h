#pragma once

#include "rebalance/policy/policy.h"

namespace stowage {

// Reads koord-descheduler's DeschedulerConfiguration. Faults go to the Field's document.
Policy DecodeKoordinatorConfig(Field root);

}  // namespace stowage
