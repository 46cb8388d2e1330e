// The scheduler's queue, and what a provisioner and a kubelet do with a pod once it has a node.

#include <algorithm>
#include <map>
#include <tuple>

#include "base/text.h"
#include "controllers/resource_claims.h"
#include "controllers/volumes.h"
#include "dra/extended_resources.h"
#include "model/resource_claim.h"
#include "rehearsal/controllers.h"
#include "rehearsal/device_quota.h"
#include "schedule/gangs/demand.h"
#include "schedule/gangs/gang_scheduler.h"

namespace stowage {
namespace {

// A class's other volumes show how far a new one reaches. Without any, a disk is taken to serve one zone.
void TieToPlaceOf(const Node& node, Baseline& baseline, PersistentVolume& volume) {
  std::vector<std::string> guess;
  if (!Contains(volume.access_modes, "ReadWriteMany")) guess.emplace_back(kZoneLabel);
  NodeSelectorTerm term;
  for (const std::string& key : baseline.TopologyKeysOf(volume.storage_class).value_or(guess)) {
    if (const std::string* value = node.meta.labels.Find(key)) term.labels.push_back({.key = key, .values = {*value}});
  }
  if (!term.labels.empty()) volume.node_affinity = NodeSelectorTerms{term};
}

// The volumes must outlast the pod, so they are made objects, and not left as a promise to it.
void ProvisionVolumes(Rehearsal& rehearsal, const Pod& pod, NodeId node) {
  const ObjectStore& objects = rehearsal.cluster().objects();
  for (const std::string& name : pod.spec->claims) {
    const auto* claim = objects.Find<PersistentVolumeClaim>(ObjectKey(pod.meta.ns, name));
    const auto* storage_class = claim ? objects.Find<StorageClass>(claim->ClassName()) : nullptr;
    if (!storage_class || !storage_class->Provisions() || !claim->spec.volume_name.empty()) continue;
    PersistentVolume volume = Provision(*storage_class, *claim);
    TieToPlaceOf(rehearsal.cluster().nodes()[node], rehearsal.baseline(), volume);
    for (Object& object : BoundPair(*claim, std::move(volume))) rehearsal.trial().SetObject(std::move(object));
  }
}

// The scheduler does not mind that a ReadWriteOnce volume attaches to one node at a time.
Obstacle FindVolumeInUse(Rehearsal& rehearsal, PodId id) {
  const Cluster& cluster = rehearsal.cluster();
  const Pod& pod = cluster.pod(id);
  for (const std::string& claim : SingleNodeClaims(pod, cluster.objects())) {
    const std::string key = ObjectKey(pod.meta.ns, claim);
    for (const PodId user : rehearsal.UsersOf(key)) {
      const PodState& other = rehearsal.state(user);
      if (user == id || other.stage < PodStage::kTerminating || !other.node || other.node == cluster.NodeOf(id))
        continue;
      const Node& holder = cluster.nodes()[*other.node];
      if (IsUnreachable(holder)) {
        rehearsal.warnings.insert(fmt::format(
            "a new pod of {} counts as running, but waits until the volume of claim {} is detached from its lost node",
            rehearsal.owner(rehearsal.TopOf(rehearsal.state(id).owner)).Title(), key));
      } else if (other.stage == PodStage::kRunning) {
        return {Obstacle::Kind::kVolumeInUse,
                fmt::format("a new pod on {} waits for the ReadWriteOnce claim {}, which {} holds on {}",
                            cluster.nodes().NameOf(*cluster.NodeOf(id)), key, cluster.pod(user).meta.name,
                            holder.meta.name),
                id};
      }
    }
  }
  return {};
}

void Start(Rehearsal& rehearsal, PodId pod) {
  const Node& node = rehearsal.cluster().nodes()[*rehearsal.cluster().NodeOf(pod)];
  if (!node.ready || IsUnreachable(node)) {
    return rehearsal.SetBound(pod, {Obstacle::Kind::kNotStarted,
                                    fmt::format("a new pod is bound to {}, which is not Ready", node.meta.name), pod});
  }
  Obstacle obstacle = FindVolumeInUse(rehearsal, pod);
  if (obstacle) rehearsal.awaiting_volumes().push_back(pod);
  rehearsal.SetBound(pod, std::move(obstacle));
}

bool StartPodsWithFreedVolumes(Rehearsal& rehearsal) {
  const size_t started = std::erase_if(rehearsal.awaiting_volumes(), [&](PodId pod) {
    if (!rehearsal.state(pod).IsActive()) return true;
    if (FindVolumeInUse(rehearsal, pod)) return false;
    rehearsal.SetBound(pod);
    return true;
  });
  return started > 0;
}

// A kubelet checks room, ports, node labels and NoExecute taints, and nothing else that the scheduler does.
std::optional<std::string> WhyKubeletRejects(Rehearsal& rehearsal, PodId id, NodeId node) {
  Scheduler& scheduler = rehearsal.scheduler();
  const Pod& pod = rehearsal.cluster().pod(id);
  if (const PodResourceClaim* claim = FindUnallocatedClaim(pod, rehearsal.cluster().objects()))
    return fmt::format("only a scheduler allocates its resource claim {}", claim->name);
  for (const PodResourceClaim& entry : pod.spec->resource_claims) {
    const auto* claim = rehearsal.cluster().objects().Find<ResourceClaim>(ObjectKey(pod.meta.ns, entry.claim_name));
    if (claim && claim->allocation && claim->allocation->nodes &&
        !MatchesAny(*claim->allocation->nodes, rehearsal.cluster().nodes()[node].meta))
      return fmt::format("the devices of its resource claim {} are on another node", entry.name);
  }
  // A kubelet may even start such a pod, but without the devices.
  const std::vector<dra::BackedResource> backed =
      rehearsal.cluster().index<dra::ExtendedResources>().RequestedOn(rehearsal.cluster().ClassOf(id), node);
  if (!backed.empty()) return fmt::format("only a scheduler allocates the devices that serve {} there", backed[0].name);
  Tolerations tolerations = *pod.spec->tolerations;
  tolerations.push_back({.any_value = true, .effect = TaintEffect::kNoSchedule});
  const PodSpec checked{.scheduler_name = pod.spec->scheduler_name,
                        .containers = pod.spec->containers,
                        .init_containers = pod.spec->init_containers,
                        .pod_requests = pod.spec->pod_requests,
                        .overhead = pod.spec->overhead,
                        .node_constraints = pod.spec->node_constraints,
                        .tolerations = std::move(tolerations)};
  const Profile* profile = scheduler.profiles().Find(checked.scheduler_name);
  if (!profile) return std::nullopt;
  const PodClass& probe = scheduler.cluster().ClassFor({.meta = {.ns = pod.meta.ns}, .spec = checked});
  const Diagnosis diagnosis = profile->framework->Diagnose(probe, rehearsal.cluster().nodes().Only(node));
  return diagnosis.rejections.empty() ? std::nullopt : std::optional(diagnosis.rejections[0].reason);
}

// A template's nodeName takes a pod past the scheduler, and past a cordon.
bool BindToNamedNode(Rehearsal& rehearsal, PodId pod, const std::string& name) {
  const std::optional<NodeId> node = rehearsal.cluster().nodes().Find(name);
  const bool is_lost = node && IsUnreachable(rehearsal.cluster().nodes()[*node]);
  const std::optional<std::string> fault = !node     ? "there is no such node"
                                           : is_lost ? "it is unreachable"
                                                     : WhyKubeletRejects(rehearsal, pod, *node);
  if (fault) {
    rehearsal.SetUnplaced(pod, {Obstacle::Kind::kNotStarted,
                                fmt::format("its nodeName is {}, which cannot run a new pod: {}", name, *fault), pod});
    return false;
  }
  rehearsal.scheduler().PlaceRegardless(rehearsal.trial(), pod, *node);
  Start(rehearsal, pod);
  return true;
}

void SortQueue(Rehearsal& rehearsal) {
  std::vector<PodId>& queue = rehearsal.queue();
  std::erase_if(queue, [&](PodId pod) { return rehearsal.state(pod).stage != PodStage::kUnscheduled; });
  const Cluster& cluster = rehearsal.cluster();
  FlatMap<PodId, QueueRank> of_members;
  for (const PodId pod : queue) {
    const std::optional<Gang> gang = of_members.contains(pod) ? std::nullopt : GangOf(cluster, pod);
    if (!gang) continue;
    const QueueRank rank = QueueRank::Of(cluster, *gang);
    for (const PodId member : gang->Members()) of_members.emplace(member, rank);
  }
  std::ranges::sort(queue, {}, [&](PodId pod) {
    const PodState& state = rehearsal.state(pod);
    const QueueRank* gang = FindOrNull(of_members, pod);
    const int64_t rank =
        gang ? gang->priority : rehearsal.scheduler().profiles().queue_sort().SortKey(cluster.ClassOf(pod));
    return std::tuple(-rank, !gang || !gang->is_stranded, rehearsal.prefers_newer_pods && state.serial == 0,
                      state.serial, pod);
  });
}

// False, with nothing done, if one is on an unreachable node: it would never go, and the preemptor would wait for ever.
bool Preempt(Rehearsal& rehearsal, std::span<const PodId> victims, PodId preemptor) {
  const Cluster& cluster = rehearsal.cluster();
  if (std::ranges::any_of(victims, [&](PodId pod) { return IsUnreachable(cluster.nodes()[*cluster.NodeOf(pod)]); }))
    return false;
  for (const PodId victim : victims) {
    rehearsal.NotePreemption(victim, preemptor);
    rehearsal.Delete(victim, Rehearsal::By::kDisruption);
  }
  return true;
}

// With no `allocation`, or where new volumes outdate it, the pod's is chosen now.
void Bind(Rehearsal& rehearsal, PodId id, NodeId node, std::optional<AllocationPtr> allocation) {
  const Pod& pod = rehearsal.cluster().pod(id);
  ProvisionVolumes(rehearsal, pod, node);
  if (allocation && pod.spec->claims.empty()) {
    rehearsal.trial().Place(id, node, *allocation);
  } else {
    rehearsal.scheduler().PlaceRegardless(rehearsal.trial(), id, node);
  }
  Start(rehearsal, id);
}

// The scheduler makes a claim for the extended resources that devices serve, and binds no pod whose claim is refused.
bool HasQuotaForClaims(Rehearsal& rehearsal, std::span<const Site> sites) {
  std::map<std::string_view, Quotas> charged;  // By namespace.
  for (const auto& [pod, node] : sites) {
    const std::string& ns = rehearsal.cluster().pod(pod).meta.ns;
    const auto charge = ChargeOfExtendedResources(rehearsal.QuotasOf(ns), rehearsal.cluster(), pod, node);
    if (!charge) continue;
    Quotas& quotas = charged.try_emplace(ns, rehearsal.QuotasOf(ns)).first->second;
    if (const std::optional<std::string> refusal = quotas.WhyRefused(*charge)) {
      for (const Site& site : sites) {
        rehearsal.SetUnplaced(
            site.pod,
            {Obstacle::Kind::kQuota, "the claim for a new pod's extended resources is refused: " + *refusal, site.pod});
      }
      return false;
    }
    quotas.Add(*charge);
  }
  return true;
}

// Returns whether any was placed.
bool ScheduleGang(Rehearsal& rehearsal, const Gang& gang) {
  Scheduler& scheduler = rehearsal.scheduler();
  const Cluster& cluster = rehearsal.cluster();
  std::vector<std::tuple<PodId, NodeId, AllocationPtr>> landings;
  std::vector<Site> sites;
  GangPlacement placement;
  {
    Trial trial(scheduler.cluster());
    placement = GangScheduler(scheduler).Place(trial, gang, UnscheduledMembers(rehearsal, gang));
    for (const PodId pod : placement.placed) {
      landings.emplace_back(pod, *cluster.NodeOf(pod), cluster.AllocationOf(pod));
      sites.push_back({pod, *cluster.NodeOf(pod)});
    }
  }
  if (landings.empty() || !HasQuotaForClaims(rehearsal, sites)) return false;
  if (!Preempt(rehearsal, placement.victims, placement.placed[0])) return false;
  for (const auto& [pod, node, allocation] : landings) {
    rehearsal.trial().Nominate(pod, std::nullopt);
    Bind(rehearsal, pod, node, allocation);
  }
  return true;
}

}  // namespace

bool SchedulePod(Rehearsal& rehearsal, PodId id) {
  Scheduler& scheduler = rehearsal.scheduler();
  const Pod& pod = rehearsal.cluster().pod(id);
  if (!pod.spec->pinned_node.empty()) return BindToNamedNode(rehearsal, id, pod.spec->pinned_node);
  if (scheduler.WhySkipped(rehearsal.cluster().ClassOf(id))) return false;
  if (const std::optional<Gang> gang = GangOf(rehearsal.cluster(), id)) return ScheduleGang(rehearsal, *gang);
  const Decision decision = scheduler.Decide(id);
  if (decision.kind == Decision::Kind::kDoesNotFit) return false;
  const Site site{id, decision.node};
  if (!HasQuotaForClaims(rehearsal, {&site, 1}) || !Preempt(rehearsal, decision.victims, id)) return false;
  Bind(rehearsal, id, decision.node, decision.victims.empty() ? std::optional(decision.allocation) : std::nullopt);
  return true;
}

std::vector<PodId> UnscheduledMembers(Rehearsal& rehearsal, const Gang& gang) {
  std::vector<PodId> pods = GangScheduler(rehearsal.scheduler()).PendingMembers(gang);
  // To the cluster, a new pod that has been deleted since is pending too.
  std::erase_if(pods, [&](PodId pod) {
    return rehearsal.state(pod).stage != PodStage::kUnscheduled ||
           !rehearsal.cluster().pod(pod).spec->pinned_node.empty();
  });
  return pods;
}

bool SchedulePods(Rehearsal& rehearsal) {
  bool progressed = StartPodsWithFreedVolumes(rehearsal);
  SortQueue(rehearsal);
  FlatSet<ClassId> turned_down;  // Whatever might change that is progress, and so leads to another pass.
  for (const PodId pod : std::vector(rehearsal.queue())) {
    const ClassId class_id = rehearsal.cluster().ClassOf(pod).id;
    if (rehearsal.state(pod).stage != PodStage::kUnscheduled) continue;  // Its gang has taken it along.
    if (turned_down.contains(class_id) && !rehearsal.cluster().NominationOf(pod)) continue;
    if (SchedulePod(rehearsal, pod)) {
      progressed = true;
      continue;
    }
    turned_down.insert(class_id);
    // The rest of its group has been tried with it.
    const std::optional<Gang> gang = GangOf(rehearsal.cluster(), pod);
    if (!gang || gang->groups.size() > 1) continue;
    const std::vector<PodId> tried = UnscheduledMembers(rehearsal, *gang);
    if (!Contains(tried, pod)) continue;
    for (const PodId member : tried) turned_down.insert(rehearsal.cluster().ClassOf(member).id);
  }
  return progressed;
}

}  // namespace stowage
