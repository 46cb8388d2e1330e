#include "decode/caveats.h"

#include <algorithm>

#include "base/text.h"

namespace stowage {

std::optional<std::string> CaveatOfUnknownKind(Field object, std::string_view kind) {
  const Field spec = object["spec"];
  const bool makes_pods = spec["jobTemplate"] || spec["template"]["spec"]["containers"];
  if (!makes_pods || object["metadata"]["uid"]) return std::nullopt;
  return fmt::format("{}: the pods of {} {} are left out, since it is not known how many there will be", object.Where(),
                     kind, object["metadata"]["name"].Text());
}

std::optional<std::string> CaveatOfHook(Field manifest) {
  const std::string_view hooks = manifest["metadata"]["annotations"]["helm.sh/hook"].Text();
  const auto names = [&](std::string_view event) { return hooks.find(event) != std::string_view::npos; };
  if (hooks.empty() || names("install") || names("upgrade")) return std::nullopt;
  return fmt::format("{}: is a Helm {} hook, and is counted like any other; helm template --no-hooks leaves it out",
                     manifest.Where(), hooks);
}

std::optional<std::string> CaveatOfRollout(const Workload& workload, const PodSpec& admitted,
                                           std::span<const Pod* const> replicas) {
  const auto is_outdated = [&](const Pod* replica) {
    return std::ranges::any_of(admitted.containers, [&](const Container& wanted) {
      const auto running = std::ranges::find(replica->spec->containers, wanted.name, &Container::name);
      return running != replica->spec->containers.end() && running->requests != wanted.requests;
    });
  };
  const auto outdated = static_cast<size_t>(std::ranges::count_if(replicas, is_outdated));
  if (outdated == 0) return std::nullopt;
  return fmt::format("{} {}: its new requests are not tried for {} already there; rollouts are not modelled",
                     workload.kind, workload.meta.Key(), Counted(outdated, "replica"));
}

}  // namespace stowage
