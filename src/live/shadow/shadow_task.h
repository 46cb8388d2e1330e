#pragma once

#include <deque>
#include <optional>
#include <string>

#include "live/scheduling/cluster_events.h"
#include "live/task.h"
#include "schedule/bind_verdict.h"

namespace stowage {

// Judges each bind of another scheduler against the cluster just before it. It writes nothing.
//
// A scheduler decides in the order of its queue, but its binds race one another. So a verdict that the order could
// change is held for a moment, and the bind is judged again among its neighbours as the queue would have had them.
class ShadowTask final : public Task {
 public:
  explicit ShadowTask(TaskContext context)
      : context_(context), cluster_(context.cluster), events_(context.engine.registry()) {}

  void Start(Instant now) override;
  void BeforeChange(const Change& change) override;
  void AfterPodChange(PodId pod) override;
  Instant Tick(Instant now) override;

  // Settles the verdicts that are held.
  const BindTally& Conclude();

 private:
  struct Bind {
    PodId pod{};
    std::string node;
    // Both are moments: counts of the changes that we have seen.
    uint64_t queued = 0;
    uint64_t bound = 0;
    Instant seen_at;
    std::optional<BindVerdict> held;
  };

  void NoteBind(PodId pod, const std::string& node);
  void Settle(Bind& bind);
  // With only those of the recent binds that `precedes` picks among the ones that raced with it.
  template <class Precedes>
  BindVerdict JudgeAgain(const Bind& bind, Precedes precedes);
  void Record(const Bind& bind, const BindVerdict& verdict);

  TaskContext context_;
  Cluster& cluster_;
  const ClusterEvents events_;
  FlatMap<PodId, uint64_t> queued_;
  std::deque<Bind> recent_;
  size_t settled_ = 0;  // Of `recent_`, from its front.
  uint64_t moment_ = 0;
  Instant now_;
  BindTally tally_;
};

}  // namespace stowage
