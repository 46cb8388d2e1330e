#include "rebalance/plan/move_verifier.h"

#include <algorithm>

#include "cluster/pod_counts.h"
#include "controllers/volumes.h"
#include "rebalance/policy/pod_traits.h"

namespace stowage {

OrRefusal<std::optional<Landing>> MoveVerifier::Verify(const Request& request) {
  const Pod& pod = cluster_.pod(request.pod);
  const Evictor& evictor = request.goal.context().evictor;
  const bool removes = request.goal.Removes();
  awaits_node_ = false;
  if (removes) {
    if (std::optional<std::string> why = evictor.WhyFitsNowhereElse(request.pod, *pass_.BoundNode(request.pod)))
      return tl::unexpected(std::move(*why));
  }
  if (pod.IsFinished()) return std::nullopt;
  if (removes) return Remove(request, ModelReplacement(pod));
  OrRefusal<Replacement> replacement = ReplacementFor(request.pod);
  if (!replacement) return tl::unexpected(std::move(replacement.error()));
  return Relocate(request, std::move(*replacement));
}

tl::expected<Replacement, NoReplacement> MoveVerifier::ModelReplacement(const Pod& pod) {
  const auto earlier = static_cast<int32_t>(pass_.progress().OfWorkload(OwnerKeyOf(pod)));
  tl::expected<Replacement, NoReplacement> replacement =
      ReplacementModel(cluster_.objects(), scheduler_.schema()).For(pod, earlier);
  has_guessed_ = has_guessed_ || (replacement && replacement->guessed);
  return replacement;
}

OrRefusal<Replacement> MoveVerifier::ReplacementFor(PodId id) {
  const Pod& pod = cluster_.pod(id);
  if (pod.meta.owners.empty()) return tl::unexpected<std::string>("it has no owner to replace it");
  if (pod.BelongsToNode()) return tl::unexpected("its replacement would return to " + pod.node_name);
  tl::expected<Replacement, NoReplacement> replacement = ModelReplacement(pod);
  if (!replacement) return tl::unexpected(std::move(replacement.error().reason));
  if (const std::string& name = replacement->pod.spec->scheduler_name; !scheduler_.profiles().Handles(name))
    unknown_schedulers_.insert(name);
  if (std::optional<std::string> why = WhyUnknown(*replacement)) return tl::unexpected(std::move(*why));
  if (std::optional<std::string> why = WhyVolumesStay(id, *replacement)) return tl::unexpected(std::move(*why));
  return std::move(*replacement);
}

std::optional<std::string> MoveVerifier::WhyUnknown(const Replacement& replacement) {
  std::optional<std::string> why = replacement.unknown_landing;
  if (!why) why = scheduler_.WhySkipped(cluster_.ClassFor(replacement.pod));
  return why ? std::optional("its landing is unknown: " + *why) : std::nullopt;
}

std::optional<std::string> MoveVerifier::WhyVolumesStay(PodId pod, const Replacement& replacement) const {
  if (replacement.pod.spec->claims.empty()) return std::nullopt;
  std::vector<const Pod*> neighbours;
  for (const PodId other : cluster_.PodsOn(*cluster_.NodeOf(pod))) neighbours.push_back(&cluster_.pod(other));
  return WhyVolumeCannotFollow(cluster_.pod(pod), neighbours, cluster_.objects());
}

std::pair<PodId, Landing> MoveVerifier::Stage(Trial& trial, PodId pod, Replacement replacement) const {
  const PodId pending = AddReplacement(trial, replacement);
  Pod terminating{.meta = cluster_.pod(pod).meta, .spec = cluster_.pod(pod).spec};
  terminating.meta.terminating = true;
  return {pending,
          Landing{.evicted = {trial.AddPod(std::move(terminating)), *cluster_.NodeOf(pod), cluster_.AllocationOf(pod)},
                  .replacement = std::move(replacement)}};
}

bool MoveVerifier::AwaitNewNode(const Request& request, Trial& trial, PodId replacement) {
  const StrategyContext& context = request.goal.context();
  if (!context.profile.waits_for_autoscaler || context.evictor.rules().node_fit) return false;
  if (cluster_.NodeOf(request.pod)) trial.Unplace(request.pod);
  // A replacement that can preempt would cost another pod, and bring no node.
  if (scheduler_.Decide(replacement).kind != Decision::Kind::kDoesNotFit) return false;
  trial.Rollback();
  trial.Unplace(request.pod);
  trial.Commit();
  return awaits_node_ = true;
}

OrRefusal<std::optional<Landing>> MoveVerifier::Relocate(const Request& request, Replacement replacement) {
  Trial trial(cluster_);
  std::pair<PodId, Landing> staged = Stage(trial, request.pod, std::move(replacement));
  const PodId pending = staged.first;
  Landing& landing = staged.second;
  const auto acceptable = [&](std::optional<NodeId> only) -> OrRefusal<Candidates> {
    OrRefusal<Candidates> found =
        predictor_.PredictNodes({request.pod, pending, request.terminating,
                                 landing.replacement.waits_for_old_pod ? nullptr : &landing.evicted, only});
    if (!found) return found;
    if (std::optional<std::string> why = Judge(request, pending, *found)) return tl::unexpected(std::move(*why));
    return found;
  };
  // The rest of the plan counts on a steered move going where it was planned to.
  const std::optional<NodeId> first_choice = pass_.steers() ? request.planned : std::nullopt;
  OrRefusal<Candidates> candidates = acceptable(first_choice);
  if (!candidates && first_choice) candidates = acceptable(std::nullopt);
  if (!candidates && AwaitNewNode(request, trial, pending)) return std::nullopt;
  if (!candidates) return tl::unexpected(std::move(candidates.error()));

  trial.Unplace(request.pod);
  if (pass_.steers()) {
    for (Goal* goal : goals_) goal->PreferDestinations(candidates->nodes);
  }
  landing.node = scheduler_.SelectHost(pending, pass_.steers() ? candidates->nodes : candidates->likely);
  if (request.draw != 0 && !pass_.steers())
    landing.node = candidates->nodes.Nth(MixHash(request.draw, Index(request.pod)) % candidates->nodes.Count());
  landing.possible = pass_.steers() ? cluster_.nodes().Only(landing.node) : std::move(candidates->nodes);
  scheduler_.Place(trial, pending, landing.node);
  landing.allocation = cluster_.AllocationOf(pending);
  trial.Commit();
  return std::optional(std::move(landing));
}

// The scheduler counts terminating pods, so it may place a replacement beside a companion that is about to go.
void MoveVerifier::RequireLastingAffinity(const Relocation& move, FeasibleNodes& feasible) const {
  const PodClass& replacement = cluster_.ClassOf(move.replacement);
  PodQuery companions{.skips_terminating = true};
  std::vector<const Topology*> topologies;
  for (const AffinityTerm& term : replacement.spec->affinity) {
    if (term.kind != AffinityTerm::Kind::kRequired) continue;
    companions.all_of.push_back(term.pods);
    topologies.push_back(&cluster_.nodes().TopologyOf(term.topology_key));
  }
  if (topologies.empty()) return;
  Trial trial(cluster_);
  trial.Unplace(move.pod);
  const auto has_none = [&](const Topology* each) { return cluster_.counts().Matching(companions, *each).empty(); };
  // The first of a group that attracts itself may go anywhere.
  if (cluster_.counts().Selects(companions, replacement) && std::ranges::all_of(topologies, has_none)) return;
  NodeMask occupied = cluster_.nodes().None();
  for (const Topology* topology : topologies) {
    cluster_.counts().Matching(companions, *topology).GetOccupied(occupied);
    feasible.Restrict(occupied, {"meets its pod affinity only through a pod that is leaving"});
  }
}

void MoveVerifier::FilterDestinations(const Request& request, PodId replacement, FeasibleNodes& feasible) const {
  const Relocation move{request.pod, replacement, *cluster_.NodeOf(request.pod), request.other_sources,
                        request.goal.Repairs(request.pod)};
  const Evictor& evictor = request.goal.context().evictor;
  feasible.Restrict(cluster_.nodes().ready(), {"is not ready"});
  if (evictor.rules().node_fit) feasible.Restrict(evictor.fit_nodes(), {"is outside DefaultEvictor's nodeSelector"});
  RequireLastingAffinity(move, feasible);
  for (Goal* goal : goals_) goal->VetoDestinations(move, feasible);
  request.goal.FilterDestinations(move, feasible);
  if (request.filter) request.filter(feasible);
}

std::string MoveVerifier::Objection(const Request& request, PodId replacement, NodeId node) const {
  NodeMask only = cluster_.nodes().Only(node);
  std::vector<Rejection> rejections;
  FeasibleNodes filtered(only, {}, rejections);
  FilterDestinations(request, replacement, filtered);
  return fmt::format("{}, which {}", cluster_.nodes().NameOf(node), rejections.at(0).reason);
}

std::optional<std::string> MoveVerifier::Judge(const Request& request, PodId replacement, Candidates& candidates) {
  const NodeId from = *cluster_.NodeOf(request.pod);
  NodeMask accepted = candidates.nodes;
  if (!pass_.steers() || request.planned != from) accepted.Remove(from);
  FeasibleNodes filtered(accepted);
  FilterDestinations(request, replacement, filtered);

  if (pass_.steers()) {
    if (accepted.Any()) {
      candidates.nodes = std::move(accepted);
      return std::nullopt;
    }
    candidates.nodes.Remove(from);
    if (candidates.nodes.None()) return "it fits no other node";
    return "no node that it fits will do; the best is " +
           Objection(request, replacement, scheduler_.SelectHost(replacement, candidates.nodes));
  }

  if (accepted == candidates.nodes) return std::nullopt;
  const NodeMask refused = candidates.nodes - accepted;
  const bool is_likely = refused.Intersects(candidates.likely);
  if (!is_likely && predictor_.IsSampled(replacement)) hampered_by_sampling_ = true;
  const std::string_view verb = candidates.likely.IsSubsetOf(refused) ? "would" : "could";
  const NodeMask worst = is_likely ? refused & candidates.likely : refused;
  if (worst.Has(from)) return fmt::format("its replacement {} return to {}", verb, cluster_.nodes().NameOf(from));
  return fmt::format("its replacement {} land on {}", verb, Objection(request, replacement, *worst.begin()));
}

OrRefusal<std::optional<Landing>> MoveVerifier::Remove(const Request& request,
                                                       tl::expected<Replacement, NoReplacement> replacement) {
  const Pod& pod = cluster_.pod(request.pod);
  const auto with_no_landing = [&] {
    TakeOffForGood(request.pod);
    return std::optional<Landing>();
  };
  // The policy has let these go, knowing that no scheduler will place another.
  if (pod.meta.owners.empty() || pod.IsStatic() || pod.meta.HasOwnerOfKind("Node")) return with_no_landing();
  if (!replacement) {
    std::optional<Landing> landing;
    if (replacement.error().kind == NoReplacement::Kind::kNamesNode) landing = ReplaceOnNamedNode(request.pod);
    if (!landing) return tl::unexpected(std::move(replacement.error().reason));
    return landing;
  }
  if (replacement->guessed && pod.BelongsToNode()) return with_no_landing();
  if (std::optional<std::string> why = WhyUnknown(*replacement)) {
    if (replacement->guessed || !pod.IsAvailable()) return with_no_landing();
    return tl::unexpected(std::move(*why));
  }
  if (std::optional<std::string> why = WhyVolumesStay(request.pod, *replacement)) {
    std::optional<Landing> landing = ReplaceInPlace(request, std::move(*replacement));
    if (!landing) return tl::unexpected(std::move(*why));
    return landing;
  }
  return ReplaceAnywhere(request, std::move(*replacement));
}

void MoveVerifier::TakeOffForGood(PodId pod) {
  Trial trial(cluster_);
  trial.Unplace(pod);
  trial.Commit();
}

OrRefusal<std::optional<Landing>> MoveVerifier::ReplaceAnywhere(const Request& request, Replacement replacement) {
  const PodId pod = request.pod;
  Trial trial(cluster_);
  auto [pending, landing] = Stage(trial, pod, std::move(replacement));
  trial.Unplace(pod);
  landing.possible = cluster_.nodes().all();
  scheduler_.FindNodesThatFit(pending, landing.possible);
  if (landing.possible.None()) {
    if (AwaitNewNode(request, trial, pending)) return std::nullopt;
    // A pod that serves is worth more than a replacement that cannot start.
    if (cluster_.pod(pod).IsAvailable()) return tl::unexpected(predictor_.WhyPending(pending));
    trial.Commit();
    return std::nullopt;
  }
  NodeMask best = landing.possible;
  landing.node = scheduler_.SelectHost(pending, best);
  scheduler_.Place(trial, pending, landing.node);
  trial.Commit();
  return std::optional(std::move(landing));
}

std::optional<Landing> MoveVerifier::ReplaceInPlace(const Request& request, Replacement replacement) {
  Trial trial(cluster_);
  auto [pending, landing] = Stage(trial, request.pod, std::move(replacement));
  landing.node = landing.evicted.node;
  landing.possible = cluster_.nodes().Only(landing.node);
  const OrRefusal<Candidates> candidates = predictor_.PredictNodes(
      {request.pod, pending, request.terminating, landing.replacement.waits_for_old_pod ? nullptr : &landing.evicted});
  if (!candidates || (pass_.steers() ? !candidates->nodes.Has(landing.node) : candidates->nodes != landing.possible))
    return std::nullopt;
  trial.Unplace(request.pod);
  scheduler_.Place(trial, pending, landing.node);
  trial.Commit();
  return std::move(landing);
}

std::optional<Landing> MoveVerifier::ReplaceOnNamedNode(PodId id) {
  const Pod& pod = cluster_.pod(id);
  const OwnerReference& owner = *MainOwnerOf(pod);
  const Workload* workload = cluster_.objects().FindWorkload(owner.kind, pod.meta.ns, owner.name);
  if (!workload || workload->pod_template.spec->pinned_node != pod.node_name) return std::nullopt;
  // The copy has what admission adds, and the template has what was changed since. Both must fit.
  Replacement copy = ReplacementModel(cluster_.objects(), scheduler_.schema()).CopyOf(pod);
  if (WhyUnknown(copy)) return std::nullopt;
  Trial trial(cluster_);
  auto [pending, landing] = Stage(trial, id, std::move(copy));
  landing.node = landing.evicted.node;
  landing.possible = cluster_.nodes().Only(landing.node);
  trial.Unplace(id);
  {
    // The kubelet fails a pod that it has no room for, where the scheduler would wait for the old one to go.
    Trial meanwhile(cluster_);
    if (!landing.replacement.waits_for_old_pod)
      meanwhile.Place(landing.evicted.pod, landing.node, landing.evicted.allocation);
    Framework& framework = *scheduler_.ProfileOf(pending).framework;
    if (!framework.Fits(cluster_.ClassOf(pending), landing.node) ||
        !framework.Fits(cluster_.ClassFor(workload->pod_template), landing.node)) {
      return std::nullopt;
    }
  }
  scheduler_.Place(trial, pending, landing.node);
  trial.Commit();
  return std::move(landing);
}

std::vector<std::string> MoveVerifier::Notes() const {
  std::vector<std::string> notes;
  notes.reserve(unknown_schedulers_.size());
  for (const std::string& name : unknown_schedulers_) {
    notes.push_back(fmt::format(
        "Pods of the scheduler {} stay, since the config has no profile of that name to find their landings with.",
        name));
  }
  if (has_guessed_) {
    notes.emplace_back(
        "The input has no owner with a pod template for some pods, so their replacements are taken to be copies of "
        "them. `stowage snapshot` keeps the templates of Kubernetes' own controllers.");
  }
  if (hampered_by_sampling_) {
    notes.emplace_back(
        "On a cluster of this size kube-scheduler scores only a sample of the nodes, so some pods stay that could "
        "otherwise move. Set percentageOfNodesToScore: 100 in its config, or let `stowage run --policy` steer them.");
  }
  return notes;
}

}  // namespace stowage
