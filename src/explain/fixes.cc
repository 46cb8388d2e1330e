#include "explain/fixes.h"

#include <algorithm>
#include <cctype>

#include "base/text.h"
#include "controllers/node_copies.h"
#include "controllers/replacement.h"
#include "explain/nearness.h"
#include "explain/spec_edits.h"

namespace stowage {
namespace {

constexpr size_t kNodesTried = 8;  // For each kind of fix.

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
    const auto short_of_room = [](const Rejection& each) { return each.resolvable_by == ResolvableBy::kFreeResources; };
    EditFor(Fix::Kind::kLowerRequests, NearestWithOnly(short_of_room),
            [&](SpecEdit& edit, NodeId node) { return edit.LowerRequests(cluster_, node, counted_); });
    EditFor(Fix::Kind::kAddTolerations, NearestOnlyTainted(),
            [&](SpecEdit& edit, NodeId node) { return edit.TolerateTaints(cluster_.nodes()[node]); });
    RelaxOneRule();
    Uncordon();
    FreePods();
    AddNode();
    if (fixes_.empty()) {
      EditFor(Fix::Kind::kSeveralEdits, NearestWithOnly([](const Rejection&) { return true; }),
              [&](SpecEdit& edit, NodeId node) {
                edit.DropUnmetNodeConstraints(cluster_.nodes()[node]);
                return edit.TolerateTaints(cluster_.nodes()[node]) && edit.LowerRequests(cluster_, node, counted_);
              });
    }
    return std::move(fixes_);
  }

 private:
  template <class Predicate>
  std::vector<NodeId> NearestWithOnly(Predicate is_addressed) const {
    NodeMask others = cluster_.nodes().None();
    for (const Rejection& rejection : diagnosis_.rejections) {
      if (!is_addressed(rejection)) others |= rejection.nodes;
    }
    std::vector<NodeId> nodes;
    std::ranges::copy_if(by_nearness_, std::back_inserter(nodes), [&](NodeId node) { return !others.Has(node); });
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

  bool TryEdit(Fix::Kind kind, const SpecEdit& edit) {
    const std::optional<NodeId> node = TrySpec(edit.spec, cluster_.nodes().all());
    if (!node) return false;
    Add({.kind = kind, .node = *node, .spec = edit.spec, .requests = edit.lowered, .taints = edit.tolerated},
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
  void EditFor(Fix::Kind kind, const std::vector<NodeId>& nodes, Edit make_edit) {
    size_t tried = 0;
    for (const NodeId node : nodes) {
      SpecEdit edit{.spec = spec_};
      if (!make_edit(edit, node) || edit.steps.empty()) continue;
      if (TryEdit(kind, edit) || ++tried == kNodesTried) return;
    }
  }

  void RelaxOneRule() {
    for (const std::vector<SpecEdit>& edits : SingleRelaxations(spec_)) {
      for (const SpecEdit& edit : edits) {
        if (TryEdit(Fix::Kind::kRelaxRules, edit)) break;
      }
    }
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

  // Takes all movable pods off the node, then puts back as many as it can: important ones first, then small ones.
  std::optional<std::vector<PodId>> PodsToFree(NodeId node) {
    std::vector<std::pair<PodId, AllocationPtr>> movable;
    for (const PodId other : cluster_.PodsOn(node)) {
      if (!cluster_.pod(other).BelongsToNode()) movable.emplace_back(other, cluster_.AllocationOf(other));
    }
    std::ranges::sort(movable, {}, [&](const auto& each) {
      const PodClass& other = cluster_.ClassOf(each.first);
      return std::tuple(-int64_t{other.priority}, ShareOfNeeds(other.resources), each.first);
    });
    Trial trial(cluster_);
    for (const auto& [other, allocation] : movable) trial.Unplace(other);
    // A pod that it needs as a neighbour may be among them, so there can be a fit even if there is none yet.
    bool fits = FitsOn(pod_, node);
    if (!fits && !scheduler_.ProfileOf(pod_).framework->RequiresOtherPods(cluster_.ClassOf(pod_))) return std::nullopt;
    std::vector<PodId> freed;
    for (const auto& [other, allocation] : movable) {
      trial.Place(other, node, allocation);
      if (FitsOn(pod_, node)) {
        fits = true;
        continue;
      }
      trial.Unplace(other);
      freed.push_back(other);
    }
    return fits ? std::optional(freed) : std::nullopt;
  }

  double ShareOfNeeds(const PodResources& resources) const {
    double share = 0;
    for (const PodResources::Amount& need : counted_) {
      share += static_cast<double>(resources.Of(need.resource).requested) / static_cast<double>(need.requested);
    }
    return share;
  }

  // The nearest nodes of the pod's own pools that are large enough for it.
  std::vector<NodeId> NearestLargeEnough(const NodeMask& ruled_out) const {
    std::vector<NodeId> nodes;
    for (const NodeId node : by_nearness_) {
      const auto holds = [&](const PodResources::Amount& need) {
        return cluster_.resources()[need.resource].Allocatable(node) >= need.requested;
      };
      if (nodes.size() < kNodesTried && !ruled_out.Has(node) && std::ranges::all_of(counted_, holds))
        nodes.push_back(node);
    }
    return nodes;
  }

  void FreePods() {
    std::optional<Fix> best;
    for (const NodeId node : NearestLargeEnough(UnresolvableNodes(diagnosis_))) {
      std::optional<std::vector<PodId>> pods = PodsToFree(node);
      if (pods && (!best || pods->size() < best->pods.size()))
        best = {.kind = Fix::Kind::kFreePods, .node = node, .pods = std::move(*pods)};
    }
    if (!best) return;
    std::vector<std::string> names;
    for (const PodId other : best->pods) names.push_back(cluster_.pod(other).meta.Key());
    std::ranges::sort(names);
    Add(*best, fmt::format("move {} off {}", Join(names, ", "), cluster_.nodes().NameOf(best->node)));
  }

  bool FitsOnCopyOf(NodeId model) {
    const auto is_taken = [&](const std::string& name) { return cluster_.nodes().Find(name).has_value(); };
    Trial trial(cluster_);
    const NodeId added = trial.SetNode(CopyOfNode(cluster_.nodes()[model], is_taken));
    for (const PodId other : std::vector(cluster_.PodsOn(model).begin(), cluster_.PodsOn(model).end())) {
      if (cluster_.pod(other).BelongsToNode())
        trial.Place(trial.AddPod(Unbound(cluster_.pod(other), scheduler_.schema())), added);
    }
    for (Object& detail : cluster_.objects().CopiesFor(cluster_.nodes()[model], cluster_.nodes()[added])) {
      trial.SetObject(std::move(detail));
    }
    return FitsOn(pod_, added);
  }

  // Of the nodes of one zone, the nearest speaks for the others.
  void AddNode() {
    std::vector<std::string> zones;
    for (const NodeId model : NearestLargeEnough(UnresolvableNodes(diagnosis_))) {
      const std::string zone(cluster_.nodes()[model].meta.labels.Value(kZoneLabel));
      if (Contains(zones, zone)) continue;
      zones.push_back(zone);
      if (FitsOnCopyOf(model))
        return Add({.kind = Fix::Kind::kAddNode, .node = model}, "add one node like " + cluster_.nodes().NameOf(model));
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

std::vector<Fix> FindFixes(Scheduler& scheduler, PodId pod, const Diagnosis& diagnosis,
                           std::span<const NodeId> by_nearness) {
  return FixFinder(scheduler, pod, diagnosis, by_nearness).FindAll();
}

}  // namespace stowage
