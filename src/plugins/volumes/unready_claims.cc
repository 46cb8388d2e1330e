#include "plugins/volumes/unready_claims.h"

#include <algorithm>
#include <optional>

#include "base/text.h"
#include "plugins/volumes/pod_claims.h"

namespace stowage {
namespace {

std::string ExplainAbsentClaim(std::string_view ns, std::string_view name, const ObjectStore& objects) {
  std::vector<std::string_view> neighbours;
  for (const auto& [key, claim] : objects.All<PersistentVolumeClaim>()) {
    // The claims of a StatefulSet's other pods differ only in their number, and are no slip.
    const std::string_view other = claim.meta.name;
    const size_t dash = name.rfind('-');
    const bool is_sibling = dash != std::string_view::npos && ParseInteger(name.substr(dash + 1)) &&
                            other.starts_with(name.substr(0, dash + 1));
    if (claim.meta.ns == ns && !is_sibling) neighbours.push_back(other);
  }
  return fmt::format("is not in namespace {}{}", ns, Suggest(name, neighbours, "."));
}

std::string ExplainAbsentClass(std::string_view name, const ObjectStore& objects) {
  std::vector<std::string_view> known;
  for (const auto& [key, storage_class] : objects.All<StorageClass>()) known.push_back(storage_class.meta.name);
  if (known.empty()) return fmt::format("asks for StorageClass {}, and no StorageClass was found.", name);
  std::ranges::sort(known);
  return fmt::format(
      "asks for StorageClass {}, which does not exist. Create it, or make the claim again with one of these: {}.", name,
      Join(known, ", "));
}

std::optional<std::string> ExplainUnboundClaim(const PersistentVolumeClaim& claim, const ObjectStore& objects) {
  if (const std::string& volume = claim.spec.volume_name; !volume.empty()) {
    if (!objects.Find<PersistentVolume>(volume))
      return fmt::format("names PersistentVolume {}, which was not found.", volume);
    if (claim.IsBound()) return std::nullopt;
    return fmt::format("names PersistentVolume {}, and is not bound to it yet.", volume);
  }
  if (WaitsForPod(claim, objects)) return std::nullopt;
  if (claim.ClassName().empty()) return "has no StorageClass, so it waits for a PersistentVolume that has none.";
  const auto* storage_class = objects.Find<StorageClass>(claim.ClassName());
  if (!storage_class) return ExplainAbsentClass(claim.ClassName(), objects);
  if (!storage_class->Provisions())
    return fmt::format("waits for a PersistentVolume of StorageClass {}, which provisions none.", claim.ClassName());
  return fmt::format("waits for {} to provision a volume of StorageClass {}.", storage_class->provisioner,
                     claim.ClassName());
}

}  // namespace

std::vector<std::string> ExplainUnreadyClaims(const PodClass& pod, const ObjectStore& objects) {
  std::vector<std::string> sentences;
  for (const std::string& name : pod.spec->claims) {
    const auto* claim = objects.Find<PersistentVolumeClaim>(ObjectKey(pod.ns, name));
    const std::optional<std::string> fault =
        claim ? ExplainUnboundClaim(*claim, objects) : ExplainAbsentClaim(pod.ns, name, objects);
    if (fault) sentences.push_back(fmt::format("Claim {} {}", name, *fault));
  }
  return sentences;
}

}  // namespace stowage
