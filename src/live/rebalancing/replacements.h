#pragma once

#include <string>
#include <vector>

#include "base/clock.h"
#include "rebalance/move_check.h"

namespace stowage {

// Follows each evicted pod's replacement from its creation until it is ready. For a steered move it holds the
// destination's room, first with a stand-in and then for the replacement itself. A hold lives in memory alone.
class Replacements {
 public:
  struct PendingReplacement {
    size_t result = 0;  // The caller's own index.
    Move move;
    NodeMask possible;            // The landings that were predicted. With no capacity, any will do.
    std::vector<Object> objects;  // The claims and volumes that the stand-in would bring.
    bool must_be_ready = false;
    Instant gone_by;               // When the evicted pod should have terminated.
    std::optional<PodId> pending;  // The stand-in, then the replacement, until it is bound.
    std::string replacement;       // Its key, once it exists.
    std::string landed;
    bool missed = false;
    bool settled = false;
  };

  Replacements(Scheduler& scheduler, bool steers)
      : scheduler_(scheduler), cluster_(scheduler.cluster()), steers_(steers) {}

  // Call it before the eviction is sent: the replacement may be seen before the reply is.
  void Expect(size_t result, const Move& move, MoveCheck::Verdict verdict, Instant now);
  // The eviction last expected did not happen.
  void Cancel();
  void Clear();

  // Returns the entry whose replacement has just been bound, if any. Valid until the next Expect.
  const PendingReplacement* OnPodChange(PodId pod, bool is_new);
  void OnPodRemoval(PodId pod);
  void ReleaseStaleHolds(Instant now);

  const std::vector<PendingReplacement>& expected() const { return expected_; }
  bool AllSettled() const;
  // Whether some evicted pod is still terminating, and within its time.
  bool AnyLingers(Instant now) const;
  // Puts the replacements that have yet to be placed where they are expected.
  void PlaceExpected(Trial& trial) const;

 private:
  PendingReplacement* Adopt(PodId pod);
  void Release(PendingReplacement& expected);

  Scheduler& scheduler_;
  Cluster& cluster_;
  bool steers_;
  std::vector<PendingReplacement> expected_;
  std::vector<size_t> unbound_;      // Those of `expected_` that may still have a pending pod.
  FlatMap<PodId, size_t> index_of_;  // By replacement.
};

}  // namespace stowage
