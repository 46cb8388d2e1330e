#pragma once

#include <optional>
#include <string>

#include "deploy/replicas.h"

// What changes for a workload whose pods are in a gang.
namespace stowage {

// Where its gang requires a topology, confines the replicas to the domain that has room for the most.
void ConfineToBestDomain(Replicas& replicas);

// Why the gang would not start if it got this many new replicas, or nothing.
std::optional<std::string> WhyGangWouldWait(Replicas& replicas, int64_t count);

}  // namespace stowage
