#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "base/clock.h"
#include "cluster/cluster.h"
#include "framework/pre_bind.h"
#include "kube/writer.h"

namespace stowage {

// Makes placements real: carries out what the plugins' PreBind asked for, one plugin at a time, and binds the pod.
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
  void Start(PodId pod, std::vector<PreBindWork> pre_binds, Instant now);
  // The watch shows the pod bound, by us or by another.
  void Confirm(PodId pod);
  void Forget(PodId pod) { bindings_.erase(pod); }
  // Call it after nodes or watched objects have changed.
  void Recheck();
  // Returns when to call again at the latest.
  Instant Tick(Instant now);

 private:
  struct Binding {
    PodId pod{};
    std::string node;
    AllocationPtr allocation;
    std::vector<PreBindWork> pre_binds;
    size_t pre_binds_done = 0;
    size_t patches_done = 0;  // Of the one under way.
    Instant deadline;         // The same.
    bool reported = false;

    Backoff backoff;

    const PreBindWork* PreBindUnderWay() const {
      return pre_binds_done < pre_binds.size() ? &pre_binds[pre_binds_done] : nullptr;
    }
  };
  // A reply or a timer for a binding that has ended finds it gone.
  using BindingPtr = std::shared_ptr<Binding>;
  using ReplyStep = std::function<void(const BindingPtr&, const Response&)>;

  void Send(const BindingPtr& binding, Request request, ReplyStep next);
  void StartNextStep(const BindingPtr& binding);
  void SendNextPatch(const BindingPtr& binding);
  void CheckPreBind(const BindingPtr& binding);
  void FailPreBind(const BindingPtr& binding, std::string_view why);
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
  std::multimap<Instant, std::weak_ptr<Binding>> deadlines_;
  Instant now_;
};

}  // namespace stowage
