#include "plugins/volume_restrictions.h"

#include <algorithm>

#include "base/text.h"
#include "plugins/pod_claims.h"

namespace stowage {
namespace {

bool DisksClash(const Disk& a, const Disk& b) {
  const bool same_store = a.monitors.empty() || std::ranges::find_first_of(a.monitors, b.monitors) != a.monitors.end();
  return a.driver == b.driver && a.id == b.id && same_store && !(a.shareable && b.shareable);
}

}  // namespace

std::optional<std::string> VolumeRestrictions::Screen(const PodClass& pod, Sieve& /*sieve*/) {
  return FindMissingClaim(pod, cluster_.catalog());
}

void VolumeRestrictions::Narrow(const PodClass& pod, Sieve& sieve) {
  if (const std::vector<Disk>& disks = pod.spec->disks; !disks.empty()) {
    for (const PodClass& other : cluster_.classes().all()) {
      if (std::ranges::find_first_of(disks, other.spec->disks, DisksClash) == disks.end()) continue;
      for (const auto& [holder, node] : other.placed)
        sieve.Drop(node, {"node(s) had no available disk", Cure::kEviction});
    }
  }
  for (const Claim* claim : ClaimsOf(pod, cluster_.catalog())) {
    if (!Contains(claim->spec.access_modes, "ReadWriteOncePod") || !cluster_.claims().IsInUse(claim->meta.Key()))
      continue;
    sieve.DropAll(
        {"node(s) unavailable due to PersistentVolumeClaim with ReadWriteOncePod access mode already in-use by another "
         "pod",
         Cure::kEviction});
  }
}

}  // namespace stowage
