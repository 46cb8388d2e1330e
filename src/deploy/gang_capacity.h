#pragma once

#include <optional>
#include <span>
#include <string>

#include "deploy/replicas.h"

// What changes for a workload whose pods are in a gang.
namespace stowage {

// Where its gang requires a topology, confines the replicas to the domain that has room for the most.
void ConfineToBestDomain(Replicas& replicas);

// Why the gang would not start if it got this many new replicas, or nothing.
std::optional<std::string> WhyGangWouldWait(Replicas& replicas, int64_t count);
// The same for so many replicas of each workload, as far as it is told before any is placed: a gang would have too few
// members, or lack its minResources.
std::optional<std::string> WhyGangsAreNotTried(std::span<Replicas> workloads, std::span<const int64_t> counts);

}  // namespace stowage
