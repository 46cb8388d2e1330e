#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "rehearsal/check.h"

namespace stowage {

// What a release does to the gangs that were whole before it, or that it makes.
class ReleaseGangs {
 public:
  // Takes the cluster as it is before the release.
  explicit ReleaseGangs(const Cluster& cluster);

  // Call it at each standstill. What does not fail the release goes to the rehearsal's warnings.
  void Inspect(Rehearsal& rehearsal);
  // In order of key.
  std::vector<StrandedGang> stranded() const;

 private:
  std::set<std::string> stranded_before_;
  std::map<std::string, StrandedGang> stranded_;
};

// Warns of each ElasticQuota that the release has or that covers it, where the scheduler does not read it.
void WarnOfIdleElasticQuotas(const Release& release, Rehearsal& rehearsal);

}  // namespace stowage
