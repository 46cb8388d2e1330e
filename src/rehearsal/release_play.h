#pragma once

#include <functional>
#include <vector>

#include "rehearsal/release.h"
#include "rehearsal/remedies.h"

namespace stowage {

struct RolloutProgress {
  int32_t replicas = 0;
  int32_t updated = 0;
  bool completes = false;
};

// One playing of a release.
class ReleasePlay {
 public:
  // It is called for each workload when it has come to a standstill. A Job that had to wait for others is seen twice.
  using Visit = std::function<void(size_t item, Rehearsal& rehearsal, OwnerId owner, const RolloutProgress& progress)>;

  ReleasePlay(Baseline& baseline, const Release& release) : rehearsal_(baseline), release_(release) {}

  Rehearsal& rehearsal() { return rehearsal_; }
  void Amend(const Amendment& amendment, size_t item) {
    amendment_ = amendment;
    amended_item_ = item;
  }
  // The later workloads go first, and new pods before those that were Pending.
  void Reverse() { is_reversed_ = rehearsal_.prefers_newer_pods = true; }

  // `at_standstill` is called whenever nothing moves, with the Jobs that can run still running.
  using Standstill = std::function<void(Release::Turn turn)>;
  void Run(const Visit& visit, const Standstill& at_standstill = {});
  const std::vector<RefusedObject>& refused() const { return refused_; }

 private:
  void ApplyObjectsOf(Release::Turn turn);
  std::vector<size_t> ItemsOf(Release::Turn turn) const;
  void Play(const std::vector<size_t>& items, const Visit& visit, const std::function<void()>& at_standstill);

  Rehearsal rehearsal_;
  const Release& release_;
  std::vector<RefusedObject> refused_;
  Amendment amendment_;
  size_t amended_item_ = 0;
  bool is_reversed_ = false;
};

}  // namespace stowage
