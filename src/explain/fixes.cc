#include "explain/fixes.h"

#include <algorithm>
#include <cctype>
#include <functional>

#include "base/text.h"
#include "controllers/node_copies.h"
#include "controllers/replacement.h"
#include "explain/nearness.h"
#include "explain/spec_edits.h"

namespace stowage {
namespace {

constexpr size_t kNodesTried = 8;      // For each kind of fix.
constexpr size_t kNodesScreened = 32;  // For moves, where arithmetic rules most out.

bool IsShortOfRoom(const Rejection& rejection) { return rejection.resolvable_by == ResolvableBy::kFreeResources; }

class FixFinder {
 public:
  FixFinder(Scheduler& scheduler, PodId pod, const Diagnosis& diagnosis, std::span<const NodeId> by_nearness)
      : scheduler_(scheduler),
        cluster_(scheduler.cluster()),
        pod_(pod),
        spec_(*cluster_.ClassOf(pod).spec),
        counted_(scheduler.ProfileOf(pod).framework->CountedResources(cluster_.ClassOf(pod))),
        diagnosis_(diagnosis),
        by_nearness_(by_nearness) {}

  std::vector<Fix> FindAll() {
    EditFor(Fix::Kind::kLowerRequests, LeastShortOfRoom(),
            [&](SpecEdit& edit, NodeId node) { return edit.LowerRequests(cluster_, node, counted_); });
    // No change to a rule makes room.
    const bool has_room = !cluster_.nodes().all().IsSubsetOf(RejectedFor(IsShortOfRoom));
    if (has_room) TryEachRule(SpreadPolicyEdits(spec_));
    EditFor(Fix::Kind::kAddTolerations, NearestOnlyTainted(),
            [&](SpecEdit& edit, NodeId node) { return edit.TolerateTaints(cluster_.nodes()[node]); });
    if (has_room) TryEachRule(SingleRelaxations(spec_, &cluster_.nodes()));
    Uncordon();
    FreePods();
    AddNode();
    if (fixes_.empty()) {
      EditFor(Fix::Kind::kSeveralEdits, by_nearness_, [&](SpecEdit& edit, NodeId node) {
        edit.DropUnmetNodeConstraints(cluster_.nodes()[node]);
        return edit.TolerateTaints(cluster_.nodes()[node]) && edit.LowerRequests(cluster_, node, counted_);
      });
    }
    if (std::ranges::none_of(fixes_, &Fix::AddsNode)) AddLargerNode();
    return std::move(fixes_);
  }

 private:
  template <class Predicate>
  NodeMask RejectedFor(Predicate is_meant) const {
    NodeMask nodes = cluster_.nodes().None();
    for (const Rejection& rejection : diagnosis_.rejections) {
      if (is_meant(rejection)) nodes |= rejection.nodes;
    }
    return nodes;
  }

  // The nodes that lack only room, those that lack the least first.
  std::vector<NodeId> LeastShortOfRoom() const {
    std::vector<std::pair<double, NodeId>> ranked;
    for (const NodeId node : cluster_.nodes().all() - RejectedFor(std::not_fn(IsShortOfRoom))) {
      const auto has_some = [&](const PodResources::Amount& need) {
        return cluster_.resources()[need.resource].Free(node) > 0;
      };
      if (std::ranges::all_of(counted_, has_some)) ranked.emplace_back(MissingShare(cluster_, counted_, node), node);
    }
    std::vector<NodeId> nodes(std::min(ranked.size(), kNodesTried));
    std::ranges::partial_sort(ranked, ranked.begin() + std::ssize(nodes));
    for (size_t i = 0; i < nodes.size(); ++i) nodes[i] = ranked[i].second;
    return nodes;
  }

  // The nodes with a taint that bars the pod, and no second obstacle.
  std::vector<NodeId> NearestOnlyTainted() const {
    NodeMask tainted = cluster_.nodes().Barred(*spec_.tolerations);
    NodeMask rejected = cluster_.nodes().None();
    for (const Rejection& rejection : diagnosis_.rejections) {
      tainted -= rejected & rejection.nodes;
      rejected |= rejection.nodes;
    }
    std::vector<NodeId> nodes;
    std::ranges::copy_if(by_nearness_, std::back_inserter(nodes), [&](NodeId node) { return tainted.Has(node); });
    return nodes;
  }

  bool FitsOn(PodId pod, NodeId node) {
    NodeMask only = cluster_.nodes().Only(node);
    scheduler_.FindNodesThatFit(pod, only);
    return only.Any();
  }

  // The best of `nodes` for the pod with this spec, if it fits on any.
  std::optional<NodeId> TrySpec(const PodSpec& spec, NodeMask nodes) {
    Trial trial(cluster_);
    trial.Nominate(pod_, std::nullopt);
    const PodId edited = trial.AddPod({.meta = cluster_.pod(pod_).meta, .spec = spec});
    scheduler_.FindNodesThatFit(edited, nodes);
    return nodes.Any() ? std::optional(scheduler_.SelectHost(edited, nodes)) : std::nullopt;
  }

  bool TryEdit(Fix::Kind kind, const SpecEdit& edit, std::vector<PodId> replicas = {}) {
    const std::optional<NodeId> node = TrySpec(edit.spec, cluster_.nodes().all());
    if (!node) return false;
    Add({.kind = kind,
         .node = *node,
         .spec = edit.spec,
         .requests = edit.lowered,
         .taints = edit.tolerated,
         .replicas = std::move(replicas)},
        Join(edit.steps, ", and "));
    return true;
  }

  void Add(Fix fix, std::string action) {
    action[0] = static_cast<char>(std::toupper(action[0]));
    const bool names_node = fix.spec.has_value();
    fix.summary =
        names_node ? fmt::format("{}: it then fits on {}.", action, cluster_.nodes().NameOf(fix.node)) : action + ".";
    fixes_.push_back(std::move(fix));
  }

  template <class Edit>
  void EditFor(Fix::Kind kind, std::span<const NodeId> nodes, Edit make_edit) {
    size_t tried = 0;
    for (const NodeId node : nodes) {
      SpecEdit edit{.spec = spec_};
      if (!make_edit(edit, node) || edit.steps.empty()) continue;
      if (TryEdit(kind, edit) || ++tried == kNodesTried) return;
    }
  }

  void TryEachRule(const std::vector<std::vector<SpecEdit>>& rules) {
    for (const std::vector<SpecEdit>& edits : rules) {
      for (const SpecEdit& edit : edits) {
        if (TryEdit(Fix::Kind::kRelaxRules, edit) || (edit.mutual_term && TryOnReplicasToo(edit))) break;
      }
    }
  }

  // Anti-affinity works both ways, so the replicas that run with the old term still keep the pod away.
  bool TryOnReplicasToo(SpecEdit edit) {
    const AffinityTerm& term = *edit.mutual_term;
    const PodClass& own = cluster_.ClassOf(pod_);
    std::vector<PodId> replicas;
    for (const ClassId id : cluster_.classes().Candidates(term.pods)) {
      const PodClass& other = cluster_.classes()[id];
      if (other.placed.empty() || other.ns != own.ns || !Contains(other.spec->affinity, term)) continue;
      for (const PodClass::Placement& placement : other.placed) replicas.push_back(placement.pod);
    }
    if (replicas.empty()) return false;
    std::ranges::sort(replicas);

    Trial trial(cluster_);
    std::optional<std::pair<Shared<PodSpec>, Shared<PodSpec>>> last;  // Replicas share a spec, and so its edit.
    for (const PodId id : replicas) {
      Pod replica = cluster_.pod(id);
      if (!last || last->first != replica.spec) last.emplace(replica.spec, WithTermPreferred(*replica.spec, term));
      replica.spec = last->second;
      replica.node_name.clear();
      const NodeId node = *cluster_.NodeOf(id);
      AllocationPtr allocation = cluster_.AllocationOf(id);
      trial.Unplace(id);
      trial.Place(trial.AddPod(std::move(replica)), node, std::move(allocation));
    }
    edit.steps.push_back(fmt::format("replace the {} with the old rule", Counted(replicas.size(), "running pod")));
    return TryEdit(Fix::Kind::kRelaxRules, edit, std::move(replicas));
  }

  // To this pod, a node whose cordon it tolerates is the same as one with no cordon.
  void Uncordon() {
    if (cluster_.nodes().cordoned().None()) return;
    PodSpec spec = spec_;
    Tolerations tolerations = *spec.tolerations;
    tolerations.push_back({.key = CordonTaint().key, .any_value = true});
    spec.tolerations = std::move(tolerations);
    if (const std::optional<NodeId> node = TrySpec(spec, cluster_.nodes().cordoned())) {
      Add({.kind = Fix::Kind::kUncordon, .node = *node}, "uncordon " + cluster_.nodes().NameOf(*node));
    }
  }

  // The nearest nodes of the pod's own pools that are large enough for it.
  std::vector<NodeId> NearestLargeEnough(size_t most) const {
    const NodeMask ruled_out = UnresolvableNodes(diagnosis_);
    std::vector<NodeId> nodes;
    for (const NodeId node : by_nearness_) {
      const auto holds = [&](const PodResources::Amount& need) {
        return cluster_.resources()[need.resource].Allocatable(node) >= need.requested;
      };
      if (!ruled_out.Has(node) && std::ranges::all_of(counted_, holds)) nodes.push_back(node);
      if (nodes.size() == most) break;
    }
    return nodes;
  }

  void FreePods() {
    const std::optional<Clearing> clearing = FindClearing(scheduler_, pod_, NearestLargeEnough(kNodesScreened));
    if (!clearing) return;
    Add({.kind = Fix::Kind::kFreePods, .node = clearing->node, .departures = clearing->departures},
        clearing->Describe(cluster_));
  }

  bool FitsOnCopyOf(NodeId model) {
    Trial trial(cluster_);
    return FitsOn(pod_, AddCopyOfNode(scheduler_, trial, model));
  }

  // Of the nodes of one zone, the nearest speaks for the others.
  void AddNode() {
    std::vector<std::string> zones;
    for (const NodeId model : NearestLargeEnough(kNodesTried)) {
      const std::string zone(cluster_.nodes()[model].meta.labels.Value(kZoneLabel));
      if (Contains(zones, zone)) continue;
      zones.push_back(zone);
      if (FitsOnCopyOf(model))
        return Add({.kind = Fix::Kind::kAddNode, .node = model}, "add one node like " + cluster_.nodes().NameOf(model));
    }
  }

  // A copy of one of the pod's own nodes, grown to hold it beside the daemons. Devices do not come in any size.
  std::optional<ResourceList> SizeToFitOnCopyOf(NodeId model) {
    Trial trial(cluster_);
    const NodeId added = AddCopyOfNode(scheduler_, trial, model);
    Node larger = cluster_.nodes()[added];
    ResourceList grown;
    for (const PodResources::Amount& need : counted_) {
      const ResourceColumn& column = cluster_.resources()[need.resource];
      if (need.requested <= column.Free(added)) continue;
      if (IsExtendedResource(column.name()) || column.Allocatable(added) == 0) return std::nullopt;
      const int64_t amount = ResourceArrays::Saturate(__int128_t{column.Requested(added)} + need.requested);
      larger.allocatable[column.name()] = grown[column.name()] = QuantityOf(column.name(), amount);
    }
    if (grown.empty()) return std::nullopt;
    trial.SetNode(std::move(larger));
    return FitsOn(pod_, added) ? std::optional(std::move(grown)) : std::nullopt;
  }

  void AddLargerNode() {
    const NodeMask ruled_out = UnresolvableNodes(diagnosis_);
    size_t tried = 0;
    for (const NodeId model : by_nearness_) {
      if (ruled_out.Has(model)) continue;
      if (++tried > kNodesTried) return;
      const std::optional<ResourceList> size = SizeToFitOnCopyOf(model);
      if (!size) continue;
      std::vector<std::string> amounts;
      for (const ResourceList::Entry& each : *size)
        amounts.push_back(fmt::format("{} {}", FormatAmount(each.name, each.Amount()), each.name));
      return Add({.kind = Fix::Kind::kAddLargerNode, .node = model, .allocatable = *size},
                 fmt::format("add a larger node: like {}, with {} allocatable", cluster_.nodes().NameOf(model),
                             Join(amounts, " and ")));
    }
  }

  Scheduler& scheduler_;
  Cluster& cluster_;
  PodId pod_;
  const PodSpec& spec_;
  std::vector<PodResources::Amount> counted_;
  const Diagnosis& diagnosis_;
  std::span<const NodeId> by_nearness_;
  std::vector<Fix> fixes_;
};

}  // namespace

NodeId AddCopyOfNode(const Scheduler& scheduler, Trial& trial, NodeId model) {
  const Cluster& cluster = trial.cluster();
  const auto is_taken = [&](const std::string& name) { return cluster.nodes().Find(name).has_value(); };
  const NodeId added = trial.SetNode(CopyOfNode(cluster.nodes()[model], is_taken));
  for (const PodId other : std::vector(cluster.PodsOn(model).begin(), cluster.PodsOn(model).end())) {
    if (cluster.pod(other).BelongsToNode())
      trial.Place(trial.AddPod(Unbound(cluster.pod(other), scheduler.schema())), added);
  }
  for (Object& detail : cluster.objects().CopiesFor(cluster.nodes()[model], cluster.nodes()[added]))
    trial.SetObject(std::move(detail));
  return added;
}

std::vector<Fix> FindFixes(Scheduler& scheduler, PodId pod, const Diagnosis& diagnosis,
                           std::span<const NodeId> by_nearness) {
  return FixFinder(scheduler, pod, diagnosis, by_nearness).FindAll();
}

}  // namespace stowage
