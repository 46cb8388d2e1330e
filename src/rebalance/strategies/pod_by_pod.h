#pragma once

#include <optional>
#include <string>
#include <vector>

#include "rebalance/draft.h"
#include "rebalance/policy/policy_fields.h"

namespace stowage {

// The descheduler's order for the pods of one node.
const EvictionOrder& UpstreamOrder();

// A strategy that judges each pod on its own. It charges a pod again just before proposing it, since an earlier move
// may have cleared it.
class PodByPod : public Strategy {
 public:
  enum class Purpose {
    kRelocates,  // The pod is in the wrong place, and must land in a better one.
    kRemoves,    // The pod itself is at fault. Finished pods are judged too.
  };

  PodByPod(const Mandate& mandate, PodScope scope, Purpose purpose)
      : Strategy(mandate), scope_(std::move(scope)), purpose_(purpose) {}

  void Look() override;
  void Propose() final;

 protected:
  Draft& draft() const { return mandate().draft; }
  const Cluster& cluster() const { return draft().cluster(); }
  bool Covers(PodId pod) const { return scope_.Covers(cluster().pod(pod)); }
  NodeId HomeOf(PodId pod) const;

  // Why the pod should go, or nothing.
  virtual std::optional<std::string> Charge(PodId pod) = 0;
  // What this strategy asks of the landings of its own moves, beyond its Guard.
  virtual void Aim(PodId /*pod*/, FeasibleNodes& /*sieve*/) {}
  // Reorders pods that come by node and then in UpstreamOrder. It is not asked where the policy gives an order.
  virtual void Prioritize(std::vector<PodId>& /*pods*/) {}

 private:
  PodScope scope_;
  Purpose purpose_;
  std::vector<PodId> charged_;
};

}  // namespace stowage
