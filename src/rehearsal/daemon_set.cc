// The DaemonSet controller: one pod on each node that wants one, updated a few nodes at a time.

#include <algorithm>

#include "controllers/node_copies.h"
#include "controllers/pod_identity.h"
#include "rehearsal/controllers.h"
#include "rehearsal/creation.h"

namespace stowage {
namespace {

Shared<PodSpec> DaemonRulesOf(const Owner& daemon_set) {
  Pod pod = daemon_set.workload->pod_template;
  AddDaemonTolerations(pod);
  return pod.spec;
}

// A node that joins is not Ready at first, so its daemons are there before any other pod.
void StartDaemon(Rehearsal& rehearsal, OwnerId owner, const NewPod& wanted) {
  if (CreatePod(rehearsal, owner, wanted)) SchedulePod(rehearsal, rehearsal.owner(owner).pods.back());
}

class DaemonSetSync {
 public:
  DaemonSetSync(Rehearsal& rehearsal, OwnerId id)
      : rehearsal_(rehearsal),
        id_(id),
        owner_(rehearsal.Edit(id)),
        nodes_(rehearsal.cluster().nodes()),
        wanted_(DaemonNodesOf(rehearsal, id)),
        slots_(nodes_.capacity()) {
    const UpdateStrategy& strategy = owner_.workload->strategy;
    const auto count = static_cast<int64_t>(wanted_.Count());
    const bool is_rolling = strategy.type == UpdateStrategy::Type::kRollingUpdate;
    surge_ = is_rolling ? strategy.max_surge.Of(count) : 0;
    unavailable_ = is_rolling && surge_ == 0 ? std::max<int64_t>(1, strategy.max_unavailable.Of(count)) : 0;
    owner_.obstacle = {};
    owner_.disrupted.clear();
  }

  void Run() {
    if (!FillSlots()) return;
    bool created = false;
    for (const NodeId node : wanted_) {
      if (!slots_[node].old && !slots_[node].fresh && Create(node)) created = true;
    }
    if (created) return;
    if (surge_ > 0) RollWithSurge();
    if (unavailable_ > 0) RollInPlace();
  }

 private:
  struct Slot {
    std::optional<PodId> old;
    std::optional<PodId> fresh;
  };

  bool IsAvailable(std::optional<PodId> pod) const { return pod && rehearsal_.state(*pod).IsAvailable(); }
  bool Create(NodeId node) {
    return !owner_.obstacle && CreatePod(rehearsal_, id_, {.source = owner_.workload, .node = node});
  }
  void Delete(PodId pod) {
    if (rehearsal_.state(pod).IsActive()) rehearsal_.Delete(pod, Rehearsal::By::kItsController);
  }

  // A NoSchedule taint keeps a new pod off a node, but lets one that is there stay.
  bool MayStayOn(NodeId id) const {
    if (wanted_.Has(id)) return true;
    Node node{.meta = nodes_[id].meta, .taints = nodes_[id].taints};
    std::erase_if(node.taints, [](const Taint& taint) { return taint.effect != TaintEffect::kNoExecute; });
    return WantsDaemon(node, *DaemonRulesOf(owner_));
  }

  // Returns false if it had to delete pods from nodes that no longer want them.
  bool FillSlots() {
    const int32_t active = owner_.totals.active;
    for (const PodId pod : owner_.pods) {
      const PodState& state = rehearsal_.state(pod);
      if (state.stage < PodStage::kTerminating) continue;
      const std::optional<NodeId> node =
          state.node ? state.node : nodes_.Find(rehearsal_.cluster().pod(pod).HomeNode());
      if (node && MayStayOn(*node)) {
        (IsUpdated(state, owner_) ? slots_[*node].fresh : slots_[*node].old) = pod;
      } else {
        Delete(pod);
      }
    }
    return active == owner_.totals.active;
  }

  void RollInPlace() {
    int64_t allowance = unavailable_;
    std::vector<PodId> serving;
    for (const NodeId node : nodes_.all()) {
      const auto [old, fresh] = slots_[node];
      if (!old && !fresh && !wanted_.Has(node)) continue;
      if (!IsAvailable(old ? old : fresh)) --allowance;
      if (old && (fresh || !IsAvailable(old))) {
        Delete(*old);
      } else if (old) {
        serving.push_back(*old);
      }
    }
    for (const PodId pod : serving) {
      if (allowance-- > 0) Delete(pod);
    }
  }

  void RollWithSurge() {
    int64_t allowance = surge_;
    std::vector<NodeId> serving;
    for (const NodeId node : nodes_.all()) {
      const auto [old, fresh] = slots_[node];
      if (!old) continue;
      if (IsAvailable(fresh) || !wanted_.Has(node) || (fresh && !IsAvailable(old))) {
        Delete(*old);
      } else if (fresh) {
        --allowance;
      } else if (IsAvailable(old)) {
        serving.push_back(node);
      } else {
        Create(node);
      }
    }
    for (const NodeId node : serving) {
      if (allowance-- > 0) Create(node);
    }
  }

  Rehearsal& rehearsal_;
  OwnerId id_;
  Owner& owner_;
  const NodeTable& nodes_;
  const NodeMask& wanted_;
  IdVector<NodeId, Slot> slots_;
  int64_t surge_ = 0;
  int64_t unavailable_ = 0;
};

}  // namespace

const NodeMask& DaemonNodesOf(Rehearsal& rehearsal, OwnerId daemon_set) {
  Owner& owner = rehearsal.Edit(daemon_set);
  if (owner.daemon_nodes) return *owner.daemon_nodes;
  const NodeTable& nodes = rehearsal.cluster().nodes();
  const Shared<PodSpec> rules = DaemonRulesOf(owner);
  NodeMask& wanted = owner.daemon_nodes.emplace(nodes.None());
  for (const NodeId node : nodes.all()) {
    if (WantsDaemon(nodes[node], *rules)) wanted.Add(node);
  }
  return wanted;
}

// A sync passes over every node, so one that nothing has disturbed is left alone.
void SyncDaemonSet(Rehearsal& rehearsal, OwnerId id) {
  const Owner& owner = rehearsal.owner(id);
  if (owner.is_released || !owner.disrupted.empty()) DaemonSetSync(rehearsal, id).Run();
}

void StartDaemonsOn(Rehearsal& rehearsal, NodeId node) {
  rehearsal.NoteNewRoom();
  for (const OwnerId id : rehearsal.DaemonSets()) {
    Owner& owner = rehearsal.Edit(id);
    owner.daemon_nodes.reset();
    if (owner.HasTemplate() && WantsDaemon(rehearsal.cluster().nodes()[node], *DaemonRulesOf(owner)))
      StartDaemon(rehearsal, id, {.source = owner.workload, .node = node});
  }
}

NodeId AddNodeLike(Rehearsal& rehearsal, NodeId model) {
  const Cluster& cluster = rehearsal.cluster();
  Trial& trial = rehearsal.trial();
  const auto is_taken = [&](const std::string& name) { return cluster.nodes().Find(name).has_value(); };
  const NodeId added = trial.SetNode(CopyOfNode(cluster.nodes()[model], is_taken));
  for (Object& detail : cluster.objects().CopiesFor(cluster.nodes()[model], cluster.nodes()[added]))
    trial.SetObject(std::move(detail));
  StartDaemonsOn(rehearsal, added);
  // Static pods, and daemons whose template is not known, are taken to be as on the model.
  for (const PodId pod : std::vector(cluster.PodsOn(model).begin(), cluster.PodsOn(model).end())) {
    const PodState state = rehearsal.state(pod);
    if (!state.IsActive() || !cluster.pod(pod).BelongsToNode() || rehearsal.owner(state.owner).HasTemplate()) continue;
    ++rehearsal.Edit(state.owner).wanted;
    StartDaemon(rehearsal, state.owner, {.like = pod, .node = added});
  }
  return added;
}

}  // namespace stowage
