#include "live/scheduling/binder.h"

#include "kube/log.h"
#include "live/scheduling/requests.h"

namespace stowage {
namespace {

// An admission webhook that is down answers 500, but it does so before anything is stored.
bool WasNotStored(const Response& response) {
  return response.refused() || (response.status >= 500 && response.body.find("calling webhook") != std::string::npos);
}

}  // namespace

bool Binder::HasRoom() const {
  constexpr size_t kMostRetries = 256;
  return writer_.HasRoom(RequestPriority::kUrgent) && retries_.size() < kMostRetries;
}

void Binder::Start(PodId pod, std::vector<PreBindWork> pre_binds, Instant now) {
  now_ = now;
  const auto binding = std::make_shared<Binding>(Binding{.pod = pod,
                                                         .node = cluster_.nodes().NameOf(*cluster_.NodeOf(pod)),
                                                         .allocation = cluster_.AllocationOf(pod),
                                                         .pre_binds = std::move(pre_binds)});
  bindings_[pod] = binding;
  StartNextStep(binding);
}

void Binder::Send(const BindingPtr& binding, Request request, ReplyStep next) {
  writer_.Send(RequestPriority::kUrgent, std::move(request),
               [weak = std::weak_ptr(binding), step = std::move(next)](const Response& reply) {
                 if (const BindingPtr alive = weak.lock()) step(alive, reply);
               });
}

void Binder::StartNextStep(const BindingPtr& binding) {
  const PreBindWork* work = binding->PreBindUnderWay();
  if (!work) return Bind(binding);
  binding->patches_done = 0;
  binding->deadline = now_ + work->timeout;
  deadlines_.emplace(binding->deadline, binding);
  SendNextPatch(binding);
}

void Binder::SendNextPatch(const BindingPtr& binding) {
  const std::vector<ObjectPatch>& patches = binding->PreBindUnderWay()->patches;
  if (binding->patches_done == patches.size()) return CheckPreBind(binding);
  Send(binding, PatchRequest(patches[binding->patches_done]), [this](const BindingPtr& asked, const Response& reply) {
    if (!reply.ok()) return FailPreBind(asked, reply.Describe());
    ++asked->patches_done;
    SendNextPatch(asked);
  });
}

void Binder::CheckPreBind(const BindingPtr& binding) {
  const PreBindWork& work = *binding->PreBindUnderWay();
  if (binding->patches_done < work.patches.size()) return;
  if (!cluster_.nodes().Find(binding->node))
    return FailPreBind(binding, fmt::format("node \"{}\" was deleted", binding->node));
  const Result<bool> is_done = work.is_done ? work.is_done() : true;
  if (!is_done) return FailPreBind(binding, is_done.error().message);
  if (!*is_done) return;
  ++binding->pre_binds_done;
  StartNextStep(binding);
}

void Binder::FailPreBind(const BindingPtr& binding, std::string_view why) {
  RollBack(binding, fmt::format("{}: {}", binding->PreBindUnderWay()->action, why));
}

void Binder::Bind(const BindingPtr& binding) {
  // The server does not check that the node exists.
  if (!cluster_.nodes().Find(binding->node))
    return RollBack(binding, fmt::format("node \"{}\" was deleted", binding->node));
  const auto annotations = binding->allocation ? std::span(binding->allocation->annotations) : std::span<const Label>();
  Send(binding, BindRequest(cluster_.pod(binding->pod).meta, binding->node, annotations),
       std::bind_front(&Binder::OnBindReply, this));
}

void Binder::OnBindReply(const BindingPtr& binding, const Response& response) {
  if (response.ok()) return Report(*binding);
  if (!WasNotStored(response)) return TryAgain(binding, response);
  // The refusal may be of a second try, after a first that landed.
  Send(binding, {.path = ObjectPath(BuiltInKind("Pod"), cluster_.pod(binding->pod).meta)},
       [this, refusal = response.Describe()](const BindingPtr& read, const Response& pod) {
         OnPodRead(read, pod, refusal);
       });
}

// Where the pod is gone, replaced or bound, the watch will say so, and that ends the binding.
void Binder::OnPodRead(const BindingPtr& binding, const Response& response, const std::string& refusal) {
  if (response.status == Response::kNotFound) return;
  const Result<Document> document = response.Json();
  if (!document) return TryAgain(binding, response);
  const Field pod(*document);
  if (pod["metadata"]["uid"].Text() == cluster_.pod(binding->pod).meta.uid && pod["spec"]["nodeName"].Text().empty()) {
    RollBack(binding, "binding rejected: " + refusal);
  }
}

void Binder::TryAgain(const BindingPtr& binding, const Response& response) {
  Log(Severity::kWarning, "A bind is in doubt; its room stays held",
      {{"pod", cluster_.pod(binding->pod).meta.Key()}, {"node", binding->node}, {"error", response.Describe()}});
  retries_.emplace(now_ + binding->backoff.Next(), binding);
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
  const PodId pod = binding->pod;
  Forget(pod);
  if (cluster_.NodeOf(pod)) cluster_.Unplace(pod);
  listener_.OnBindFailed(pod, message);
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
  const auto run_due = [&](auto& timers, const auto& action) {
    while (!timers.empty() && timers.begin()->first <= now) {
      if (const BindingPtr binding = timers.extract(timers.begin()).mapped().lock()) action(binding);
    }
    return timers.empty() ? Instant::max() : timers.begin()->first;
  };
  const auto give_up = [&](const BindingPtr& binding) {
    if (binding->PreBindUnderWay() && binding->deadline <= now) FailPreBind(binding, "timed out");
  };
  return std::min(run_due(retries_, std::bind_front(&Binder::Bind, this)), run_due(deadlines_, give_up));
}

}  // namespace stowage
