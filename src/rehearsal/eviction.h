#pragma once

#include <optional>
#include <string>

#include "rehearsal/rehearsal.h"

// The Eviction API, and the disruption controller whose counts it goes by.
namespace stowage {

struct EvictionRefusal {
  BudgetId budget{};
  std::string reason;
};

// A budget's counts as they are now.
BudgetHealth CurrentHealthOf(const Rehearsal& rehearsal, BudgetId budget);

// Nothing if the pod may be evicted now.
std::optional<EvictionRefusal> WhyEvictionIsRefused(const Rehearsal& rehearsal, PodId pod);

}  // namespace stowage
