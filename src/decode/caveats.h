#pragma once

#include <optional>
#include <span>
#include <string>

#include "model/workload.h"
#include "syntax/field.h"

// Warnings where the pods that a manifest stands for are not those that its owner may have in mind.
namespace stowage {

// For a kind that makes pods in some way of its own, as a CronJob does.
std::optional<std::string> CaveatOfUnknownKind(Field object, std::string_view kind);

// For a Helm hook that an install does not run.
std::optional<std::string> CaveatOfHook(Field manifest);

// For a template that asks for other resources than the replicas that run.
std::optional<std::string> CaveatOfRollout(const Workload& workload, const PodSpec& admitted,
                                           std::span<const Pod* const> replicas);

}  // namespace stowage
