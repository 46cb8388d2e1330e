#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "base/clock.h"
#include "cluster/cluster.h"
#include "kube/writer.h"

namespace stowage {

// Makes placements real: binds a pod's volumes, waits for them, and binds the pod.
// A pod gives up its room only once the API server has shown that it is not bound. Until then the same bind is sent
// again, which is harmless, since a pod can be bound only once.
class Binder {
 public:
  class Listener {
   public:
    virtual ~Listener() = default;
    virtual void OnBound(PodId pod, std::string_view node) = 0;
    // The pod has been unplaced.
    virtual void OnBindFailed(PodId pod, const std::string& message) = 0;
  };

  Binder(Cluster& cluster, Writer& writer, Listener& listener)
      : cluster_(cluster), writer_(writer), listener_(listener) {}

  // False while the server is behind, or is not answering.
  bool HasRoom() const;
  bool Has(PodId pod) const { return bindings_.contains(pod); }
  size_t size() const { return bindings_.size(); }

  // The pod must be placed.
  void Start(PodId pod, Instant volume_deadline);
  // The watch shows the pod bound, by us or by another.
  void Confirm(PodId pod);
  void Forget(PodId pod) { bindings_.erase(pod); }
  // Call it after nodes, claims or volumes have changed.
  void Recheck();
  // Returns when to call again at the latest.
  Instant Tick(Instant now);

 private:
  struct Binding {
    PodId pod{};
    std::string node;
    AllocationPtr allocation;
    bool awaits_volumes = false;
    bool reported = false;
    std::vector<std::string> claim_versions;  // Before our writes, for each of the grant's volumes.
    Backoff backoff;
  };
  // A reply or a timer for a binding that has ended finds it gone.
  using BindingPtr = std::shared_ptr<Binding>;
  using ReplyStep = std::function<void(const BindingPtr&, const Response&)>;

  void Send(const BindingPtr& binding, Request request, ReplyStep next);
  void ClaimVolumes(const BindingPtr& binding);
  Result<bool> AreVolumesReady(const Binding& binding) const;
  void CheckVolumes(const BindingPtr& binding);
  void Bind(const BindingPtr& binding);
  void OnBindReply(const BindingPtr& binding, const Response& response);
  void OnPodRead(const BindingPtr& binding, const Response& response, const std::string& refusal);
  void TryAgain(const BindingPtr& binding, const Response& response);
  void Report(Binding& binding);
  void RollBack(const BindingPtr& binding, const std::string& message);

  Cluster& cluster_;
  Writer& writer_;
  Listener& listener_;
  FlatMap<PodId, BindingPtr> bindings_;
  std::multimap<Instant, std::weak_ptr<Binding>> retries_;
  std::multimap<Instant, std::weak_ptr<Binding>> volume_deadlines_;
  Instant now_;
};

}  // namespace stowage
