#pragma once

#include <optional>
#include <string>

#include "model/storage.h"
#include "model/workload.h"

// The rules of requests and limits that a new pod or claim must meet.
namespace stowage {

void ApplyDefaults(const LimitRange& range, PodSpec& spec);

std::optional<std::string> WhyRequestExceedsLimit(const PodSpec& spec);
std::optional<std::string> WhyOutOfRange(const LimitRange& range, const PodSpec& spec);
std::optional<std::string> WhyOutOfRange(const LimitRange& range, const PersistentVolumeClaim& claim);

// The pod's limits, summed as PodRequests sums its requests.
ResourceList PodLimits(const PodSpec& spec);

// A quantity of a resource, or of a quota's name for one, as a manifest would spell it.
std::string FormatQuantity(std::string_view name, Quantity quantity);

}  // namespace stowage
