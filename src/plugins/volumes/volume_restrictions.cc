#include "plugins/volumes/volume_restrictions.h"

#include <algorithm>

#include "base/text.h"
#include "plugins/volumes/pod_claims.h"

namespace stowage {
namespace {

constexpr std::string_view kClaimInUse =
    "node(s) unavailable due to PersistentVolumeClaim with ReadWriteOncePod access mode already in-use by another pod";
constexpr std::string_view kClaimInUseAsFirstWorded =
    "node has pod using PersistentVolumeClaim with the same name and ReadWriteOncePod access mode";

bool DisksClash(const Disk& a, const Disk& b) {
  const bool same_store = a.monitors.empty() || std::ranges::find_first_of(a.monitors, b.monitors) != a.monitors.end();
  return a.driver == b.driver && a.id == b.id && same_store && !(a.shareable && b.shareable);
}

}  // namespace

PluginInputs VolumeRestrictions::Inputs() { return {.watches = {{&BuiltInKind("PersistentVolumeClaim")}}}; }

std::optional<std::string> VolumeRestrictions::PreFilter(const PodClass& pod, FeasibleNodes& /*feasible*/) {
  return FindMissingClaim(pod, cluster_.objects());
}

void VolumeRestrictions::Filter(const PodClass& pod, FeasibleNodes& feasible) {
  if (const std::vector<Disk>& disks = pod.spec->disks; !disks.empty()) {
    for (const PodClass& other : cluster_.classes().all()) {
      if (std::ranges::find_first_of(disks, other.spec->disks, DisksClash) == disks.end()) continue;
      for (const auto& [holder, node] : other.placed)
        feasible.Reject(node, {"node(s) had no available disk", ResolvableBy::kPodRemoval});
    }
  }
  for (const PersistentVolumeClaim* claim : ClaimsOf(pod, cluster_.objects())) {
    if (!Contains(claim->spec.access_modes, "ReadWriteOncePod") ||
        cluster_.index<ClaimUsers>().NodesOf(claim->meta.Key()).empty())
      continue;
    feasible.RejectAll(
        {cluster_.features().rewords_read_write_once_pod_conflict ? kClaimInUse : kClaimInUseAsFirstWorded,
         ResolvableBy::kPodRemoval});
  }
}

}  // namespace stowage
