#pragma once

#include <optional>
#include <span>
#include <string>

#include "model/workload.h"
#include "syntax/field.h"

// Warnings where the pods that a manifest stands for are not those that its owner may have in mind.
namespace stowage {

// Whether an object of an unknown kind has a pod template anywhere in its spec, or refers to one.
bool HoldsPodTemplate(Field object);

// For a kind that makes pods in some way of its own, as a CronJob does.
std::optional<std::string> CaveatOfUnknownKind(Field object, std::string_view kind);

// The events at which Helm creates the object. Empty if it is no hook.
std::string_view HelmHooksOf(Field manifest);
// Whether an install or an upgrade creates an object with these.
bool RunsInRelease(std::string_view hooks);
// For a Helm hook that an install does not run.
std::optional<std::string> CaveatOfHook(Field manifest);

// For a workload that is laid over an `earlier` one, which may be null, in a way that adding replicas does not show.
std::optional<std::string> CaveatOfChange(const Workload* earlier, const Workload& workload);

// For a template that asks for something other than the replicas that run.
std::optional<std::string> CaveatOfRollout(const Workload& workload, const PodSpec& admitted,
                                           std::span<const Pod* const> replicas);

}  // namespace stowage
