#include "deploy/replicas.h"

#include <algorithm>

#include "controllers/templates.h"
#include "plugins/cpus/core_demand.h"

namespace stowage {
namespace {

PodSpec WithoutCpu(PodSpec spec) {
  const auto clear = [](ResourceList& resources) {
    if (resources.Has(kCpu)) resources[kCpu] = {};
  };
  for (auto* containers : {&spec.containers, &spec.init_containers}) {
    for (Container& container : *containers) clear(container.requests);
  }
  clear(spec.pod_requests);
  clear(spec.overhead);
  return spec;
}

}  // namespace

Replicas::Replicas(WorkloadTemplate workload_template, Scheduler& scheduler)
    : template_(std::move(workload_template)),
      scheduler_(&scheduler),
      eligible_(scheduler.cluster().nodes().all()),
      domain_(eligible_),
      binder_(std::make_shared<ImmediateBinder>(scheduler.cluster().objects())),
      quotas_(scheduler.cluster().objects(), template_.workload.meta.ns),
      next_number_(template_.workload.kind == "StatefulSet" ? template_.workload.first_ordinal : 1) {
  ChargeQuotas();
}

void Replicas::ChargeQuotas() {
  const Workload& workload = template_.workload;
  const Replica replica = MakeReplica(workload.pod_template, workload, workload.meta.name);
  const Admission admission(cluster().objects());
  charge_ = quotas_.ChargeOf(*replica.pod.spec);
  if (std::optional<std::string> refusal = admission.WhyRefused(replica.pod)) charge_.fault = std::move(refusal);
  for (const PersistentVolumeClaim& claim : replica.claims) {
    charge_ += quotas_.ChargeOf(claim.spec);
    if (!charge_.fault) charge_.fault = admission.WhyRefused(claim);
  }
  if (quotas_.empty()) return;
  for (const PodId id : cluster().AllPods()) {
    const Pod& pod = cluster().pod(id);
    if (pod.meta.ns == workload.meta.ns) quotas_.Add(quotas_.ChargeOf(*pod.spec, !pod.IsFinished()));
  }
}

std::optional<AdmissionLimit> Replicas::LimitUnder(Quotas used) const {
  const std::optional<int64_t> room = used.RoomFor(charge_);
  if (!room) return std::nullopt;
  used.Add(charge_, *room);
  return AdmissionLimit{*room, used.WhyRefused(charge_).value_or("")};
}

Result<Replicas> Replicas::Of(WorkloadTemplate workload_template, Scheduler& scheduler) {
  const PodClass& pod = scheduler.cluster().ClassFor(workload_template.workload.pod_template);
  if (const std::optional<std::string> reason = scheduler.WhySkipped(pod)) {
    const bool lacks_profile = !scheduler.profiles().Handles(pod.spec->scheduler_name);
    return Fail("{}: its pods would not be scheduled: {}{}", workload_template.Title(), *reason,
                lacks_profile ? "; give that scheduler's --config" : "");
  }
  return Replicas(std::move(workload_template), scheduler);
}

Result<> Replicas::SelectByMemory() {
  Pod& pod = template_.workload.pod_template;
  const PodClass& pod_class = cluster().ClassFor(pod);
  if (RequestedMemory(pod_class) <= 0) {
    return Fail("{}: requests no memory to count by; set resources.requests.memory", template_.Title());
  }
  if (AsksForPin(pod_class)) return Fail("{}: pins its CPUs, so memory alone cannot decide", template_.Title());
  const int64_t millicores = pod_class.resources.Of(ResourceId::kCpu).requested;
  for (const NodeId node : eligible_) {
    if (cluster().resources()[ResourceId::kCpu].Allocatable(node) < millicores) eligible_.Remove(node);
  }
  pod.spec = WithoutCpu(*pod.spec);
  return {};
}

Replicas Replicas::WithoutGang() const {
  Replicas copy = *this;
  copy.template_.workload.pod_template = WithoutGroup(template_.workload.pod_template);
  return copy;
}

IdVector<NodeId, int64_t> Replicas::ExistingByNode() const {
  const ObjectMeta& own = template_.workload.pod_template.meta;
  IdVector<NodeId, int64_t> existing(cluster().nodes().capacity());
  if (own.labels.empty()) return existing;
  for (const PodClass& other : cluster().classes().all()) {
    if (other.ns != own.ns || other.terminating || !std::ranges::includes(other.labels, own.labels)) continue;
    for (const auto& [pod, node] : other.placed) ++existing[node];
  }
  return existing;
}

void Replicas::AddClaims(const std::string& name) {
  const Workload& workload = template_.workload;
  if (workload.claim_templates.empty() && workload.pod_template.spec->ephemeral_volumes.empty()) return;
  for (const PersistentVolumeClaim& claim : MakeReplica(workload.pod_template, workload, name).claims) {
    if (cluster().objects().Find<PersistentVolumeClaim>(claim.meta.Key())) continue;
    for (Object& object : binder_->Bind(claim)) cluster().Apply(std::move(object));
  }
}

// Each new claim voids what the volume plugins know of every node, so replicas are prepared in growing batches.
void Replicas::PrepareUpTo(size_t index) {
  if (index < names_.size()) return;
  const Workload& workload = template_.workload;
  while (names_.size() <= index + index / 2) {
    std::string name = fmt::format("{}-{}", workload.meta.name, next_number_++);
    if (cluster().FindPod(ObjectKey(workload.meta.ns, name))) continue;
    AddClaims(name);
    names_.push_back(std::move(name));
  }
}

PodId Replicas::Add(Trial& trial, size_t index) {
  PrepareUpTo(index);
  const Workload& workload = template_.workload;
  return trial.AddPod(MakeReplica(workload.pod_template, workload, names_[index]).pod);
}

std::optional<NodeId> Replicas::Schedule(Trial& trial, size_t index) {
  Trial attempt(trial.cluster());
  const PodId pod = Add(attempt, index);
  NodeMask nodes = eligible();
  scheduler_->FindNodesThatFit(pod, nodes);
  if (nodes.None()) return std::nullopt;
  const NodeId node = scheduler_->SelectHost(pod, nodes);
  scheduler_->Place(attempt, pod, node);
  attempt.Commit();
  return node;
}

}  // namespace stowage
