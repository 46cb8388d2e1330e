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

class ExtenderClient;

// Makes placements real: carries out what the plugins' PreBind asked for, one plugin at a time, and binds the pod.
// A pod gives up its room only when its bind can no longer land. A bind names the pod's resourceVersion, so that is so
// once the pod has changed and is still unbound. A bind in doubt is first sent again, which is harmless, since a pod
// can be bound only once. If that settles nothing, a write to the pod's status changes the pod.
class Binder {
 public:
  class Listener {
   public:
    virtual ~Listener() = default;
    virtual void OnBound(PodId pod, std::string_view node) = 0;
    // The pod has been unplaced.
    virtual void OnBindFailed(PodId pod, std::string_view node, const std::string& message) = 0;
  };

  Binder(Cluster& cluster, Writer& writer, Listener& listener)
      : cluster_(cluster), writer_(writer), listener_(listener) {}

  // False while the server is behind.
  bool HasRoom() const { return writer_.HasRoom(RequestPriority::kUrgent); }
  bool Has(PodId pod) const { return bindings_.contains(pod); }
  bool HasBindsInDoubt() const;
  size_t size() const { return bindings_.size(); }

  // The pod must be placed. If there is an `extender`, that makes the Binding.
  // A pod that `is_held` goes through PreBind, and then waits for Release or Cancel.
  void Start(PodId pod, std::vector<PreBindWork> pre_binds, Instant now, ExtenderClient* extender, bool is_held);
  // Fails the binding of a pod that still waits for a PreBind plugin. False for any other pod.
  bool Interrupt(PodId pod, std::string_view why);
  bool Holds(PodId pod) const { return Has(pod) && bindings_.at(pod)->is_held; }
  bool IsInPreBind(PodId pod) const { return bindings_.at(pod)->PreBindUnderWay() != nullptr; }
  void Release(PodId pod);
  // Unplaces the pod and undoes its PreBind, and tells the listener nothing.
  void Cancel(PodId pod);
  // The watch shows the pod bound, by us or by another.
  void Confirm(PodId pod);
  void Forget(PodId pod) { bindings_.erase(pod); }
  // Call it after nodes or watched objects have changed.
  void Recheck();
  // Returns when to call again at the latest.
  Instant Tick(Instant now);

 private:
  // That a bind may have been stored, or may yet be.
  struct Doubt {
    Instant since;
    Instant latest;
    int binds = 0;
    bool unanswered = false;  // One of them may still be on its way to the server.
  };
  struct Binding {
    PodId pod{};
    std::string node;
    AllocationPtr allocation;
    std::vector<PreBindWork> pre_binds;
    size_t pre_binds_done = 0;
    size_t patches_done = 0;    // Of the one under way.
    Instant deadline;           // The same.
    bool awaits_reply = false;  // To a patch from its next_step.
    bool is_held = false;
    bool reported = false;
    ExtenderClient* extender = nullptr;
    bool extender_may_bind = false;  // It has been asked, and has not answered.

    std::string version;      // Of the pod, as the bind names it.
    std::string failure;      // Why the last bind failed.
    bool conflicted = false;  // Whether that was for the version.
    int conflicts = 0;
    std::optional<Doubt> doubt;
    Backoff backoff;

    const PreBindWork* PreBindUnderWay() const {
      return pre_binds_done < pre_binds.size() ? &pre_binds[pre_binds_done] : nullptr;
    }
  };
  // A reply or a timer for a binding that has ended finds it gone.
  using BindingPtr = std::shared_ptr<Binding>;
  using ReplyStep = std::function<void(const BindingPtr&, const Response&)>;
  using Step = void (Binder::*)(const BindingPtr&);
  struct Retry {
    std::weak_ptr<Binding> binding;
    Step step;
  };

  void Send(const BindingPtr& binding, Request request, ReplyStep next);
  void Write(const BindingPtr& binding, const ObjectPatch& patch, ReplyStep next);
  void StartNextStep(const BindingPtr& binding);
  void SendNextPatch(const BindingPtr& binding);
  void CheckPreBind(const BindingPtr& binding);
  void SendStep(const BindingPtr& binding, const ObjectPatch& patch);
  void FailPreBind(const BindingPtr& binding, std::string_view why);
  void Bind(const BindingPtr& binding);
  void AskExtender(const BindingPtr& binding);
  void OnExtenderReply(const BindingPtr& binding, const Result<>& reply);
  void OnBindReply(const BindingPtr& binding, const Response& response);
  void ReadPod(const BindingPtr& binding);
  void OnPodRead(const BindingPtr& binding, const Response& response);
  void Invalidate(const BindingPtr& binding);
  void OnInvalidated(const BindingPtr& binding, const Response& response);
  void Later(const BindingPtr& binding, Step step);
  void Report(Binding& binding);
  void RollBack(const BindingPtr& binding, const std::string& message);

  Cluster& cluster_;
  Writer& writer_;
  Listener& listener_;
  FlatMap<PodId, BindingPtr> bindings_;
  std::multimap<Instant, Retry> retries_;
  size_t repairs_in_flight_ = 0;  // Requests for bindings that have failed before.
  std::multimap<Instant, std::weak_ptr<Binding>> deadlines_;
  Instant step_in_doubt_until_;
  Instant now_;
};

}  // namespace stowage
