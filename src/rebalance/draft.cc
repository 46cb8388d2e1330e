#include "rebalance/draft.h"

#include <algorithm>
#include <tuple>

#include "base/text.h"
#include "rebalance/policy/pod_traits.h"

namespace stowage {

Draft::Attempt::~Attempt() {
  for (; draft_.steps_.size() > steps_; draft_.steps_.pop_back()) draft_.Count(draft_.steps_.back(), -1);
  draft_.wave_ = wave_;
}

void Draft::Attempt::Commit() {
  trial_.Commit();
  steps_ = draft_.steps_.size();
  wave_ = draft_.wave_;
}

Draft::Draft(Scheduler& scheduler, const Policy& policy, const PlanOptions& options, const Focus* focus)
    : scheduler_(scheduler),
      cluster_(scheduler.cluster()),
      policy_(policy),
      options_(options),
      focus_(focus),
      trial_(cluster_),
      verifier_(scheduler, options.mode, options.samples),
      waves_(cluster_, verifies()),
      usage_(cluster_.objects()),
      nodes_(cluster_.nodes().Matching(policy.nodes)),
      unready_(cluster_.nodes().None()),
      made_(options.history.made.size()),
      traffic_(cluster_.nodes().capacity()),
      drained_(focus ? focus->later_sources : unready_),
      filled_(unready_) {
  for (const NodeId node : cluster_.nodes().all()) {
    if (!cluster_.nodes()[node].ready) unready_.Add(node);
  }
  nodes_ -= unready_;
  sources_ = focus ? nodes_ & cluster_.nodes().Only(focus->node) : nodes_;
  for (const Move& made : options.history.made) Recall(made);
}

void Draft::Recall(const Move& made) {
  steps_.push_back({.move = made, .from = cluster_.nodes().Find(made.from), .to = cluster_.nodes().Find(made.to)});
  Count(steps_.back(), 1);
  const std::optional<PodId> pod = cluster_.FindPod(made.pod);
  if (!pod || cluster_.pod(*pod).meta.uid != made.uid) return;
  step_of_[*pod] = steps_.size() - 1;
  if (!cluster_.NodeOf(*pod)) return;
  departing_.push_back({*pod, *cluster_.NodeOf(*pod), cluster_.AllocationOf(*pod)});
  trial_.Unplace(*pod);
}

NodeMask Draft::NodesNamed(const NameSet& names) const {
  NodeMask named = cluster_.nodes().None();
  for (const std::string& name : names) {
    if (const std::optional<NodeId> node = cluster_.nodes().Find(name)) named.Add(*node);
  }
  return named;
}

bool Draft::IsCandidate(PodId pod) const {
  return !cluster_.pod(pod).node_name.empty() && !WasEvicted(pod) && (!focus_ || focus_->pod == pod);
}

std::optional<NodeId> Draft::Whereabouts(PodId pod) const {
  const size_t* step = FindOrNull(step_of_, pod);
  if (!step) return cluster_.NodeOf(pod);
  return *step < made_ ? std::nullopt : steps_[*step].to;  // A real replacement is a pod of its own.
}

std::optional<std::string> Draft::WhyCapped(const Pod& pod, NodeId node) const {
  const auto reached = [](std::string_view cap, int64_t most) { return fmt::format("{} ({}) is reached", cap, most); };
  const EvictionCaps& caps = policy_.caps;
  if (caps.total && std::ssize(steps_) >= *caps.total) return reached("maxNoOfPodsToEvictTotal", *caps.total);
  if (caps.per_node && traffic_[node].out >= *caps.per_node)
    return reached("maxNoOfPodsToEvictPerNode", *caps.per_node);
  const int64_t* evicted = FindOrNull(evicted_by_namespace_, pod.meta.ns);
  if (caps.per_namespace && (evicted ? *evicted : 0) >= *caps.per_namespace) {
    return reached("maxNoOfPodsToEvictPerNamespace", *caps.per_namespace);
  }
  return std::nullopt;
}

std::optional<std::string> Draft::WhyImmovable(const Mandate& mandate, PodId id) {
  const Pod& pod = cluster_.pod(id);
  if (std::optional<std::string> why = mandate.evictor.Protects(id)) return why;
  if (std::optional<std::string> why = mandate.evictor.Spares(pod)) return why;
  if (verifies() && pod.meta.terminating) return "it is being deleted";
  if (const auto& resting = options_.history.resting; !resting.empty()) {
    for (const std::string& key : {WorkloadOf(pod), pod.meta.Key()}) {
      if (const std::string* why = FindOrNull(resting, key)) return *why;
    }
  }
  return WhyHeldBack(id);
}

std::optional<std::string> Draft::WhyHeldBack(PodId pod) {
  // The pods that follow the one in focus have their turn once the budgets have recovered.
  return focus_ && focus_->pod != pod ? std::nullopt : waves_.WhyNever(pod);
}

bool Draft::Postpones(PodId pod) {
  if (!verifies() || focus_) return false;
  std::optional<std::string> why = waves_.WhyNotIn(wave_, pod);
  if (!why) return false;
  waits_for_[pod] = std::move(*why);
  return work_waits_ = true;
}

Draft::Outcome Draft::Propose(const Mandate& mandate, Proposal proposal) {
  const Pod& pod = cluster_.pod(proposal.pod);
  Step step{.pod = proposal.pod, .from = cluster_.nodes().Find(pod.node_name)};
  std::optional<std::string> refusal = WhyImmovable(mandate, proposal.pod);
  const std::optional<std::string> cap = refusal ? std::nullopt : WhyCapped(pod, *step.from);
  if (cap) refusal = cap;
  if (!refusal && Postpones(proposal.pod)) return Outcome::kWaits;
  if (!refusal && !verifies()) refusal = waves_.WhyNotIn(wave_, proposal.pod);
  if (!refusal) refusal = Land(mandate, proposal, step);
  if (refusal) {
    Keep(mandate, proposal.pod, std::move(*refusal));
    kept_[proposal.pod].capped = cap.has_value();
    return Outcome::kKept;
  }
  const std::string* waits_for = FindOrNull(waits_for_, proposal.pod);
  step.move = {.pod = pod.meta.Key(),
               .uid = pod.meta.uid,
               .workload = WorkloadOf(pod),
               .from = pod.node_name,
               .to = step.to ? cluster_.nodes().NameOf(*step.to) : std::string(),
               .other_landings = step.to ? step.possible.Count() - 1 : 0,
               .strategy = std::string(mandate.strategy),
               .profile = mandate.profile.name,
               .reason = std::move(proposal.reason),
               .wave = wave_,
               .waits_for = waits_for && wave_ > 1 ? *waits_for : std::string(),
               .only_replica = waves_.IsOnlyReplica(proposal.pod)};
  steps_.push_back(std::move(step));
  Count(steps_.back(), 1);
  return Outcome::kMoved;
}

std::optional<std::string> Draft::Land(const Mandate& mandate, const Proposal& proposal, Step& step) {
  if (mandate.evictor.rules().node_fit && (!verifies() || proposal.removes) &&
      !RoughlyFits(cluster_, proposal.pod, mandate.evictor.fit_nodes() - cluster_.nodes().Only(*step.from))) {
    return "it fits no other node (nodeFit)";
  }
  if (!verifies()) return std::nullopt;
  if (const std::string& name = cluster_.pod(proposal.pod).spec->scheduler_name;
      !proposal.removes && !scheduler_.profiles().Handles(name)) {
    Note(fmt::format(
        "Pods of the scheduler {} stay, since the config has no profile of that name to find their landings with.",
        name));
  }
  const auto judge = [&](FeasibleNodes& feasible) { JudgeLanding(mandate, proposal, feasible); };
  Verifier::OrRefusal<std::optional<Landing>> landing =
      proposal.removes
          ? verifier_.Replace(proposal.pod)
          : Verifier::OrRefusal<std::optional<Landing>>(verifier_.Relocate(proposal.pod, GhostsFor(*step.from), judge));
  if (!landing) return std::move(landing.error());
  if (*landing) {
    step.to = (*landing)->node;
    step.possible = std::move((*landing)->possible);
    step.ghost = std::move((*landing)->ghost);
  }
  return std::nullopt;
}

void Draft::JudgeLanding(const Mandate& mandate, const Proposal& proposal, FeasibleNodes& feasible) const {
  feasible.Reject(unready_, {"is not ready"});
  if (mandate.evictor.rules().node_fit)
    feasible.Restrict(mandate.evictor.fit_nodes(), {"is outside DefaultEvictor's nodeSelector"});
  for (Strategy* strategy : guards_) strategy->Guard(proposal.pod, feasible);
  if (proposal.aim) proposal.aim(feasible);
  // The rest of the plan counts on a steered move going where it was planned to.
  if (focus_ && focus_->pod == proposal.pod && focus_->planned && options_.mode == PlanMode::kSteered &&
      !feasible.records_reasons() && feasible.nodes().Has(*focus_->planned)) {
    feasible.Restrict(cluster_.nodes().Only(*focus_->planned), {});
  }
}

// All of a wave's evictions may linger, but placing them all for each move would cost the square of its size. Those
// from the same node and the latest few decide nearly always, and ConfirmMove sees every one that really lingers.
std::vector<Ghost> Draft::GhostsFor(NodeId from) const {
  constexpr size_t kLatest = 8;
  std::vector<Ghost> ghosts = wave_ == 1 ? departing_ : std::vector<Ghost>();
  for (size_t i = steps_.size(); i > made_ && steps_[i - 1].move.wave == wave_; --i) {
    const Step& step = steps_[i - 1];
    if (steps_.size() - i >= kLatest && step.from != from) break;
    if (step.ghost) ghosts.push_back(*step.ghost);
  }
  return ghosts;
}

void Draft::Count(const Step& step, int sign) {
  const auto mark = [](NodeMask& nodes, NodeId node, int64_t count) {
    count > 0 ? nodes.Add(node) : nodes.Remove(node);
  };
  if (step.from) mark(drained_, *step.from, traffic_[*step.from].out += sign);
  if (step.to) mark(filled_, *step.to, traffic_[*step.to].in += sign);
  evicted_by_namespace_[ObjectMeta::OfKey(step.move.pod).ns] += sign;
  if (step.pod) {
    waves_.Count(step.move.wave, *step.pod, sign);
    if (sign > 0) step_of_[*step.pod] = steps_.size() - 1;
    if (sign < 0) step_of_.erase(*step.pod);
  }
  for (const Observer& observer : observers_) observer(step, sign);
}

void Draft::OpenWave() {
  if (!wave_is_empty()) ++wave_;
}

bool Draft::EndWave() {
  if (verifies()) OpenWave();
  return std::exchange(work_waits_, false);
}

void Draft::Keep(const Mandate& mandate, PodId pod, std::string reason) {
  kept_[pod] = {mandate.strategy, mandate.profile.name, std::move(reason)};
}

std::optional<std::string> Draft::WhyKept(PodId pod) const {
  const Kept* kept = FindOrNull(kept_, pod);
  return kept ? std::optional(kept->reason) : std::nullopt;
}

void Draft::Note(std::string note) {
  if (!Contains(notes_, note)) notes_.push_back(std::move(note));
}

void Draft::Observe(Observer observer) {
  for (const Step& step : steps_) observer(step, 1);
  observers_.push_back(std::move(observer));
}

Plan Draft::ToPlan() {
  Plan plan{.mode = options_.mode, .notes = notes_};
  for (const Step& step : steps().subspan(made_)) plan.moves.push_back(step.move);
  for (auto& [id, kept] : kept_) {
    if (WasEvicted(id)) continue;
    const Pod& pod = cluster_.pod(id);
    plan.kept.push_back({pod.meta.Key(), pod.node_name, std::string(kept.strategy), std::string(kept.profile),
                         kept.reason, kept.capped});
  }
  std::ranges::sort(plan.kept, {}, [](const KeptPod& kept) { return std::tie(kept.node, kept.pod); });
  if (verifier_.hampered_by_sampling()) {
    plan.notes.emplace_back(
        "On a cluster of this size kube-scheduler scores only a sample of the nodes, so some pods stay that could "
        "otherwise move. Set percentageOfNodesToScore: 100 in its config, or let `stowage run --policy` steer them.");
  }
  return plan;
}

}  // namespace stowage
