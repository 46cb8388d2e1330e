#include "decode/caveats.h"

#include <algorithm>

#include "base/text.h"

namespace stowage {
namespace {

// NOLINTNEXTLINE(misc-no-recursion): the parsers limit the depth.
bool HoldsContainers(Field value) {
  const bool is_container =
      value.Is(Document::Type::kObject) &&
      (value.Parent().key() == "containers" ? value.key().empty() : value.key() == "container" && value["image"]);
  if (is_container) return true;
  for (const Field child : value.Peek()) {
    if (HoldsContainers(child)) return true;
  }
  return false;
}

// A webhook may add to a pod, so only what the template has and the pod lacks is sure to be new.
bool AsksForMore(const PodSpec& wanted, const Pod& replica) {
  const PodSpec& running = *replica.spec;
  const auto differs = [&](const Container& container) {
    const auto same = std::ranges::find(running.containers, container.name, &Container::name);
    return same == running.containers.end() || same->requests != container.requests ||
           same->host_ports != container.host_ports;
  };
  const NodeConstraints& rules = *wanted.node_constraints;
  const NodeConstraints& old_rules = *running.node_constraints;
  const auto is_new = [&](const Requirement& each) { return !Contains(old_rules.selector.requirements, each); };
  return std::ranges::any_of(wanted.containers, differs) || std::ranges::any_of(rules.selector.requirements, is_new) ||
         (rules.required && rules.required != old_rules.required && !replica.BelongsToNode()) ||
         wanted.affinity.size() > running.affinity.size() || wanted.spread.size() > running.spread.size() ||
         (wanted.scheduler_name != kDefaultSchedulerName && wanted.scheduler_name != running.scheduler_name);
}

std::string RolloutCaveat(const Workload& workload, std::string_view replicas) {
  return fmt::format("{}: its new template is not tried for {} already there; `stowage check` plays the rollout",
                     workload.Title(), replicas);
}

}  // namespace

bool HoldsPodTemplate(Field object) {
  const Field spec = object["spec"];
  return spec.Is(Document::Type::kObject) && (spec["jobTemplate"] || spec["workloadRef"] || HoldsContainers(spec));
}

std::optional<std::string> CaveatOfUnknownKind(Field object, std::string_view kind) {
  if (object["metadata"]["uid"] || !HoldsPodTemplate(object)) return std::nullopt;
  return fmt::format("{}: the pods of {} {} are left out, since it is not known how many there will be{}",
                     object.Where(), kind, object["metadata"]["name"].Text(),
                     kind == "CronJob" ? "; `stowage check` tries one Job" : "");
}

std::string_view HelmHooksOf(Field manifest) { return manifest["metadata"]["annotations"]["helm.sh/hook"].Text(); }

bool RunsInRelease(std::string_view hooks) {
  const auto names = [&](std::string_view event) { return hooks.find(event) != std::string_view::npos; };
  return hooks.empty() || names("install") || names("upgrade");
}

std::optional<std::string> CaveatOfHook(Field manifest) {
  const std::string_view hooks = HelmHooksOf(manifest);
  if (RunsInRelease(hooks)) return std::nullopt;
  return fmt::format("{}: is a Helm {} hook, and is counted like any other; helm template --no-hooks leaves it out",
                     manifest.Where(), hooks);
}

std::optional<std::string> CaveatOfChange(const Workload* earlier, const Workload& workload) {
  const ObjectMeta& meta = workload.meta;
  const bool is_rolled = earlier && !earlier->meta.IsManifest() && earlier->digest.hash != workload.digest.hash;
  if (meta.IsManifest()) return is_rolled ? std::optional(RolloutCaveat(workload, "the replicas")) : std::nullopt;
  // A dry run on the server gives a new object a uid and a generation, but no version.
  const bool is_dry_run = meta.generation == 1 && meta.resource_version.empty() && meta.created && !meta.Controller();
  if (!is_dry_run && !is_rolled && (!earlier || earlier->replicas == workload.replicas)) return std::nullopt;
  return fmt::format("{}: has a uid, so it is taken to be stored already and adds no pods; `stowage check` applies it",
                     workload.Title());
}

std::optional<std::string> CaveatOfRollout(const Workload& workload, const PodSpec& admitted,
                                           std::span<const Pod* const> replicas) {
  const auto outdated = static_cast<size_t>(
      std::ranges::count_if(replicas, [&](const Pod* replica) { return AsksForMore(admitted, *replica); }));
  if (outdated == 0) return std::nullopt;
  return RolloutCaveat(workload, Counted(outdated, "replica"));
}

}  // namespace stowage
