#pragma once

#include <functional>
#include <string>
#include <vector>

#include "rehearsal/release.h"
#include "rehearsal/shortfall.h"

namespace stowage {

// What becomes of one workload of a release.
struct RolloutVerdict {
  enum class Result {
    kCompletes,
    kStalls,
    kRace,     // It completes or stalls, by who is quicker.
    kUnknown,  // The model cannot judge.
  };

  std::string kind;
  std::string name;  // "namespace/name"
  std::vector<std::string> changes;
  Result result = Result::kUnknown;
  int32_t replicas = 0;
  int32_t updated = 0;  // The running pods of its template.
  int32_t running = 0;  // Of any revision.
  std::string reason;
  std::vector<Remedy> remedies;
};

// A gang that a release leaves with members on nodes, but too few.
struct StrandedGang {
  std::string name;
  std::string reason;
};

struct CheckResult {
  std::vector<RolloutVerdict> workloads;  // In the release's order.
  std::vector<Shortfall> displaced;       // Other workloads that end with fewer running pods, the worst first.
  std::vector<RefusedObject> refused;
  std::vector<RefusedObject> unjudged;  // The API server may refuse these, or their effect is not played.
  std::vector<StrandedGang> stranded;
  size_t pending_before = 0;
  std::vector<std::string> warnings;
};

// Plays the release to a standstill. `on_progress` is called once for each of its workloads.
CheckResult CheckRelease(Baseline& baseline, const Release& release, const std::function<void()>& on_progress = {});

}  // namespace stowage
