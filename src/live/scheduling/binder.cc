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

void Binder::Start(PodId pod, Instant volume_deadline) {
  const auto binding = std::make_shared<Binding>(Binding{
      .pod = pod, .node = cluster_.nodes().NameOf(*cluster_.NodeOf(pod)), .allocation = cluster_.AllocationOf(pod)});
  bindings_[pod] = binding;
  if (!binding->allocation || binding->allocation->volumes.empty()) return Bind(binding);
  binding->awaits_volumes = true;
  volume_deadlines_.emplace(volume_deadline, binding);
  ClaimVolumes(binding);
}

void Binder::Send(const BindingPtr& binding, Request request, ReplyStep next) {
  writer_.Send(RequestPriority::kUrgent, std::move(request),
               [weak = std::weak_ptr(binding), step = std::move(next)](const Response& reply) {
                 if (const BindingPtr alive = weak.lock()) step(alive, reply);
               });
}

void Binder::ClaimVolumes(const BindingPtr& binding) {
  const auto on_reply = [this](const BindingPtr& asked, const Response& response) {
    if (!response.ok() && asked->awaits_volumes) RollBack(asked, "binding volumes: " + response.Describe());
  };
  for (const AssumedVolume& promise : binding->allocation->volumes) {
    const auto* claim = cluster_.objects().Find<PersistentVolumeClaim>(promise.claim_key);
    const auto* volume = cluster_.objects().Find<PersistentVolume>(promise.volume_name);
    binding->claim_versions.push_back(claim ? claim->meta.resource_version : "");
    if (!claim) continue;
    if (volume && volume->claim_uid != claim->meta.uid) Send(binding, ReserveVolumeRequest(*volume, *claim), on_reply);
    if (promise.volume_name.empty() && claim->meta.annotations.Value(kSelectedNodeAnnotation) != binding->node) {
      Send(binding, SelectNodeRequest(*claim, binding->node), on_reply);
    }
  }
  CheckVolumes(binding);
}

Result<bool> Binder::AreVolumesReady(const Binding& binding) const {
  const std::optional<NodeId> node = cluster_.nodes().Find(binding.node);
  if (!node) return Fail("node \"{}\" was deleted", binding.node);
  bool ready = true;
  for (size_t i = 0; i < binding.claim_versions.size(); ++i) {
    const AssumedVolume& promise = binding.allocation->volumes[i];
    const auto* claim = cluster_.objects().Find<PersistentVolumeClaim>(promise.claim_key);
    if (!claim) return Fail("claim {} was deleted", promise.claim_key);
    const auto* volume =
        cluster_.objects().Find<PersistentVolume>(claim->IsBound() ? claim->spec.volume_name : promise.volume_name);
    if (claim->IsBound() && volume) {
      if (!volume->node_affinity || MatchesAny(*volume->node_affinity, cluster_.nodes()[*node].meta)) continue;
      return Fail("volume {} cannot be reached from node \"{}\"", volume->meta.name, binding.node);
    }
    ready = false;
    if (claim->IsBound()) continue;  // The watch of volumes is behind that of claims.
    if (!promise.volume_name.empty()) {
      if (volume && (volume->claim_uid.empty() || volume->claim_uid == claim->meta.uid)) continue;
      return Fail("volume {} is no longer to be had for claim {}", promise.volume_name, promise.claim_key);
    }
    // A provisioner that cannot serve the node says so by removing the annotation.
    if (claim->meta.resource_version != binding.claim_versions[i] &&
        claim->meta.annotations.Value(kSelectedNodeAnnotation) != binding.node) {
      return Fail("provisioning failed for claim {}", promise.claim_key);
    }
  }
  return ready;
}

void Binder::CheckVolumes(const BindingPtr& binding) {
  const Result<bool> ready = AreVolumesReady(*binding);
  if (!ready) return RollBack(binding, "binding volumes: " + ready.error().message);
  if (!*ready) return;
  binding->awaits_volumes = false;
  Bind(binding);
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
    if (binding->awaits_volumes) waiting.push_back(binding);
  }
  for (const BindingPtr& binding : waiting) CheckVolumes(binding);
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
    if (binding->awaits_volumes) RollBack(binding, "binding volumes: timed out");
  };
  return std::min(run_due(retries_, std::bind_front(&Binder::Bind, this)), run_due(volume_deadlines_, give_up));
}

}  // namespace stowage
