#include "live/scheduling/binder.h"

#include <algorithm>

#include "kube/log.h"
#include "live/extenders/extenders.h"
#include "live/scheduling/patch_sequence.h"
#include "live/scheduling/requests.h"

namespace stowage {
namespace {

using namespace std::chrono_literals;

constexpr int kMostBindsInDoubt = 3;
constexpr Duration kLongestResending = 20s;
constexpr int kMostConflicts = 5;
// The API server abandons a request after a minute.
constexpr Duration kLongestInServer = 70s;
// Half of the writer's room is left to the pods that have had no trouble.
constexpr size_t kMostRepairsInFlight = 32;

bool WasNotStored(const Response& response) {
  return response.refused() || response.StoppedByAdmission() || response.status == Response::kUnauthorized ||
         response.status == Response::kThrottled;
}

}  // namespace

bool Binder::HasBindsInDoubt() const {
  if (now_ < step_in_doubt_until_) return true;
  return std::ranges::any_of(bindings_, [](const auto& each) {
    return (each.second->doubt || each.second->extender_may_bind) && !each.second->reported;
  });
}

void Binder::Start(PodId pod, std::vector<PreBindWork> pre_binds, Instant now, ExtenderClient* extender, bool is_held) {
  now_ = now;
  const auto binding = std::make_shared<Binding>(Binding{.pod = pod,
                                                         .node = cluster_.nodes().NameOf(*cluster_.NodeOf(pod)),
                                                         .allocation = cluster_.AllocationOf(pod),
                                                         .pre_binds = std::move(pre_binds),
                                                         .is_held = is_held,
                                                         .extender = extender});
  bindings_[pod] = binding;
  const ObjectMeta& meta = cluster_.pod(pod).meta;
  const bool announces = !binding->pre_binds.empty() && cluster_.features().nominated_node_name_for_expectation;
  // Our Binding would have carried them.
  if (extender && binding->allocation && !binding->allocation->annotations.empty())
    binding->pre_binds.push_back({"annotating the pod", {AnnotationsPatch(meta, binding->allocation->annotations)}});
  if (!announces) return StartNextStep(binding);
  // It tells autoscalers that the node is spoken for. The bind does not depend on it.
  Send(binding, NominateRequest(meta, binding->node), [this](const BindingPtr& asked, const Response& reply) {
    if (const Result<Document> stored = reply.Json())
      asked->version = Field(*stored)["metadata"]["resourceVersion"].Text();
    StartNextStep(asked);
  });
}

bool Binder::Interrupt(PodId pod, std::string_view why) {
  const BindingPtr* binding = FindOrNull(bindings_, pod);
  if (!binding || !(*binding)->PreBindUnderWay()) return false;
  FailPreBind(BindingPtr(*binding), why);
  return true;
}

void Binder::Release(PodId pod) {
  const BindingPtr binding = bindings_.at(pod);
  binding->is_held = false;
  Bind(binding);
}

void Binder::Cancel(PodId pod) {
  const BindingPtr binding = bindings_.at(pod);
  Forget(pod);
  if (cluster_.NodeOf(pod)) cluster_.Unplace(pod);
  cluster_.Nominate(pod, std::nullopt);
  for (const PreBindWork& work : binding->pre_binds) {
    if (work.undo) SendInOrder(writer_, work.undo());
  }
}

void Binder::Send(const BindingPtr& binding, Request request, ReplyStep next) {
  const size_t repairs = binding->failure.empty() ? 0 : 1;
  repairs_in_flight_ += repairs;
  writer_.Send(RequestPriority::kUrgent, std::move(request),
               [this, repairs, weak = std::weak_ptr(binding), step = std::move(next)](const Response& reply) {
                 repairs_in_flight_ -= repairs;
                 if (const BindingPtr alive = weak.lock()) step(alive, reply);
               });
}

void Binder::Write(const BindingPtr& binding, const ObjectPatch& patch, ReplyStep next) {
  SendPatch(writer_, patch, [weak = std::weak_ptr(binding), step = std::move(next)](const Response& reply) {
    if (const BindingPtr alive = weak.lock()) step(alive, reply);
  });
}

void Binder::StartNextStep(const BindingPtr& binding) {
  const PreBindWork* work = binding->PreBindUnderWay();
  if (!work && binding->is_held) return;
  if (!work) return Bind(binding);
  binding->patches_done = 0;
  binding->deadline = now_ + work->timeout;
  deadlines_.emplace(binding->deadline, binding);
  SendNextPatch(binding);
}

void Binder::SendNextPatch(const BindingPtr& binding) {
  const std::vector<ObjectPatch>& patches = binding->PreBindUnderWay()->patches;
  if (binding->patches_done == patches.size()) return CheckPreBind(binding);
  Write(binding, patches[binding->patches_done], [this](const BindingPtr& asked, const Response& reply) {
    if (!WasCarriedOut(asked->PreBindUnderWay()->patches[asked->patches_done], reply))
      return FailPreBind(asked, reply.Describe());
    ++asked->patches_done;
    SendNextPatch(asked);
  });
}

void Binder::CheckPreBind(const BindingPtr& binding) {
  const PreBindWork& work = *binding->PreBindUnderWay();
  if (binding->deadline == Instant()) return;  // Its nomination is still on its way.
  if (binding->patches_done < work.patches.size() || binding->awaits_reply) return;
  if (!cluster_.nodes().Find(binding->node))
    return FailPreBind(binding, fmt::format("node \"{}\" was deleted", binding->node));
  if (work.next_step) {
    const Result<PreBindStep> step = work.next_step();
    if (!step) return FailPreBind(binding, step.error().message);
    if (step->patch) return SendStep(binding, *step->patch);
    if (!step->is_done) return;
  }
  const Result<bool> is_done = work.is_done ? work.is_done() : true;
  if (!is_done) return FailPreBind(binding, is_done.error().message);
  if (!*is_done) return;
  ++binding->pre_binds_done;
  StartNextStep(binding);
}

void Binder::SendStep(const BindingPtr& binding, const ObjectPatch& patch) {
  binding->awaits_reply = true;
  Write(binding, patch, [this](const BindingPtr& asked, const Response& reply) {
    asked->awaits_reply = false;
    if (reply.ok() || (reply.status == Response::kConflict && !reply.StoppedByAdmission())) return CheckPreBind(asked);
    if (!WasNotStored(reply)) step_in_doubt_until_ = now_ + kLongestInServer;
    FailPreBind(asked, reply.Describe());
  });
}

void Binder::FailPreBind(const BindingPtr& binding, std::string_view why) {
  RollBack(binding, fmt::format("{}: {}", binding->PreBindUnderWay()->action, why));
}

void Binder::Bind(const BindingPtr& binding) {
  // The server does not check that the node exists.
  if (!cluster_.nodes().Find(binding->node)) {
    binding->failure = fmt::format("node \"{}\" was deleted", binding->node);
    return binding->doubt ? Invalidate(binding) : RollBack(binding, binding->failure);
  }
  ObjectMeta pod = cluster_.pod(binding->pod).meta;
  if (binding->version.empty()) binding->version = pod.resource_version;
  if (binding->extender) return AskExtender(binding);
  pod.resource_version = binding->version;
  const auto annotations = binding->allocation ? std::span(binding->allocation->annotations) : std::span<const Label>();
  Send(binding, BindRequest(pod, binding->node, annotations), std::bind_front(&Binder::OnBindReply, this));
}

void Binder::AskExtender(const BindingPtr& binding) {
  binding->extender_may_bind = true;
  const auto job =
      [this, weak = std::weak_ptr(binding), &verb = binding->extender->config().bind_verb,
       body = extender::BindRequest(cluster_.pod(binding->pod).meta, binding->node)](const ExtenderClient::Post& post) {
        return [this, weak, reply = post(verb, body).and_then(extender::ReadBindReply)] {
          OnExtenderReply(weak.lock(), reply);
        };
      };
  binding->extender->Submit(ExtenderClient::Lane::kBinds, binding, job);
}

void Binder::OnExtenderReply(const BindingPtr& binding, const Result<>& reply) {
  const Extender& config = std::exchange(binding->extender, nullptr)->config();
  binding->extender_may_bind = !reply && reply.error().kind == Error::Kind::kUnreachable;
  if (reply) {
    // Should the watch never bear it out, the pod is not left to wait in silence.
    binding->failure = fmt::format("the extender at {} reported a bind that did not happen", config.Name());
    retries_.emplace(now_ + kLongestInServer, Retry{binding, &Binder::ReadPod});
    return Report(*binding);
  }
  binding->failure = DescribeFailure(config, config.bind_verb, reply.error());
  if (!config.ignorable) return ReadPod(binding);
  Log(Severity::kWarning, "Binding in place of an extender", {{"error", binding->failure}});
  Bind(binding);
}

void Binder::OnBindReply(const BindingPtr& binding, const Response& response) {
  if (response.ok()) return Report(*binding);
  const bool is_refusal = WasNotStored(response);
  binding->failure = fmt::format("binding {}: {}", is_refusal ? "rejected" : "failed", response.Describe());
  binding->conflicted = response.status == Response::kConflict && !response.StoppedByAdmission();
  if (is_refusal) return ReadPod(binding);  // The refusal may be of a second try, after a first that landed.

  Log(Severity::kWarning, "A bind is in doubt; its room stays held",
      {{"pod", cluster_.pod(binding->pod).meta.Key()}, {"node", binding->node}, {"error", response.Describe()}});
  Doubt& doubt = binding->doubt ? *binding->doubt : binding->doubt.emplace(Doubt{.since = now_ - response.elapsed});
  doubt.latest = now_;
  doubt.unanswered |= response.status == Response::kNone;
  if (++doubt.binds < kMostBindsInDoubt && now_ < doubt.since + kLongestResending) return Later(binding, &Binder::Bind);
  Invalidate(binding);
}

void Binder::ReadPod(const BindingPtr& binding) {
  Send(binding, {.path = ObjectPath(BuiltInKind("Pod"), cluster_.pod(binding->pod).meta)},
       std::bind_front(&Binder::OnPodRead, this));
}

void Binder::OnPodRead(const BindingPtr& binding, const Response& response) {
  const Result<Document> document = response.Json();
  if (!document) {
    if (binding->doubt) return Later(binding, &Binder::Invalidate);
    return binding->conflicted ? Later(binding, &Binder::ReadPod) : RollBack(binding, binding->failure);
  }
  // Where the pod is replaced or bound, the watch will say so, and that ends the binding.
  const Field pod(*document);
  if (pod["metadata"]["uid"].Text() != cluster_.pod(binding->pod).meta.uid || !pod["spec"]["nodeName"].Text().empty())
    return;

  const std::string_view version = pod["metadata"]["resourceVersion"].Text();
  if (version != binding->version) {
    if (!binding->conflicted || ++binding->conflicts > kMostConflicts) return RollBack(binding, binding->failure);
    binding->doubt.reset();
    binding->version = version;
    return Bind(binding);
  }
  const std::optional<Doubt>& doubt = binding->doubt;
  if (!doubt || (!doubt->unanswered && now_ >= doubt->latest + kLongestInServer))
    return RollBack(binding, binding->failure);
  Later(binding, &Binder::Invalidate);
}

void Binder::Invalidate(const BindingPtr& binding) {
  Pod pod = cluster_.pod(binding->pod);
  pod.meta.resource_version = binding->version;
  Send(binding, UnscheduledRequest(pod, "SchedulerError", binding->failure, "", WallTime()),
       std::bind_front(&Binder::OnInvalidated, this));
}

void Binder::OnInvalidated(const BindingPtr& binding, const Response& response) {
  const Result<Document> pod = response.Json();
  // The write held only for the version that the bind names, in which the pod was unbound.
  if (pod && Field(*pod)["metadata"]["resourceVersion"].Text(binding->version) != binding->version) {
    return RollBack(binding, binding->failure);
  }
  // Where statuses cannot be written and waiting proves nothing, only the bind itself can end the doubt.
  const bool may_rebind = binding->doubt->unanswered && cluster_.nodes().Find(binding->node);
  if (may_rebind && response.status != Response::kConflict) return Later(binding, &Binder::Bind);
  ReadPod(binding);
}

void Binder::Later(const BindingPtr& binding, Step step) {
  retries_.emplace(now_ + binding->backoff.Next(), Retry{binding, step});
}

void Binder::Report(Binding& binding) {
  if (!std::exchange(binding.reported, true)) listener_.OnBound(binding.pod, binding.node);
}

void Binder::Confirm(PodId pod) {
  const BindingPtr* binding = FindOrNull(bindings_, pod);
  if (binding && (*binding)->node == cluster_.pod(pod).node_name) Report(**binding);
  Forget(pod);
}

void Binder::RollBack(const BindingPtr& binding, const std::string& message) {
  Cancel(binding->pod);
  // Nothing can call off an extender's bind. A nomination holds the room for it, and has the pod try that node again.
  if (binding->extender_may_bind) cluster_.Nominate(binding->pod, cluster_.nodes().Find(binding->node));
  listener_.OnBindFailed(binding->pod, binding->node, message);
}

void Binder::Recheck() {
  std::vector<BindingPtr> waiting;
  for (const auto& [pod, binding] : bindings_) {
    // A node that was deleted and made again has lost the pods that were on their way to it.
    const std::optional<NodeId> node = cluster_.nodes().Find(binding->node);
    if (node && cluster_.IsPending(pod)) cluster_.Place(pod, *node, binding->allocation);
    if (binding->PreBindUnderWay()) waiting.push_back(binding);
  }
  for (const BindingPtr& binding : waiting) CheckPreBind(binding);
}

Instant Binder::Tick(Instant now) {
  now_ = now;
  while (!deadlines_.empty() && deadlines_.begin()->first <= now) {
    const BindingPtr binding = deadlines_.extract(deadlines_.begin()).mapped().lock();
    if (binding && binding->PreBindUnderWay() && binding->deadline <= now) FailPreBind(binding, "timed out");
  }
  const auto next_retry = [&] {
    return retries_.empty() || repairs_in_flight_ >= kMostRepairsInFlight ? Instant::max() : retries_.begin()->first;
  };
  while (next_retry() <= now) {
    const Retry retry = retries_.extract(retries_.begin()).mapped();
    if (const BindingPtr binding = retry.binding.lock()) (this->*retry.step)(binding);
  }
  return std::min(next_retry(), deadlines_.empty() ? Instant::max() : deadlines_.begin()->first);
}

}  // namespace stowage
