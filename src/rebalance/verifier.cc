#include "rebalance/verifier.h"

#include <algorithm>
#include <cmath>

#include "controllers/replacement.h"
#include "rebalance/policy/pod_traits.h"

namespace stowage {
namespace {

size_t ContendersFor(const PodClass& pod, size_t nodes, size_t feasible, const SamplePercents& samples) {
  const int32_t* percent = FindOrNull(samples, pod.spec->scheduler_name);
  return ContenderCount(nodes, feasible, percent ? *percent : 0);
}

}  // namespace

size_t ContenderCount(size_t nodes, size_t feasible, int32_t percent_to_score) {
  constexpr size_t kSmallestSample = 100;
  constexpr double kRisk = 0.01;  // That a sample holds none of the contenders.
  const size_t adaptive = std::max<size_t>(5, 50 - std::min<size_t>(50, nodes / 125));
  const size_t percent = percent_to_score > 0 ? static_cast<size_t>(percent_to_score) : adaptive;
  const size_t sample = std::max(kSmallestSample, nodes * percent / 100);
  if (feasible <= sample) return 1;
  const double unseen = 1 - static_cast<double>(sample) / static_cast<double>(feasible);
  return std::min(feasible - sample + 1, static_cast<size_t>(std::ceil(std::log(kRisk) / std::log(unseen))));
}

std::optional<std::string> Verifier::WhyUnknowable(PodId id) const {
  const Pod& pod = cluster_.pod(id);
  if (pod.meta.owners.empty()) return "it has no owner to replace it";
  if (pod.BelongsToNode()) return "its replacement would return to " + pod.node_name;
  if (const auto skipped = scheduler_.WhySkipped(cluster_.ClassOf(id))) return "its landing is unknown: " + *skipped;
  return std::nullopt;
}

Ghost Verifier::MakeGhost(Trial& trial, PodId pod) const {
  Pod terminating{.meta = cluster_.pod(pod).meta, .spec = cluster_.pod(pod).spec};
  terminating.meta.terminating = true;
  return {trial.AddPod(std::move(terminating)), *cluster_.NodeOf(pod), cluster_.AllocationOf(pod)};
}

Verifier::Prospects Verifier::ProspectsNow(PodId replacement) {
  Prospects prospects{.nodes = cluster_.nodes().all()};
  scheduler_.FindNodesThatFit(replacement, prospects.nodes);
  if (mode_ == PlanMode::kSteered || prospects.nodes.None()) return prospects;

  const PodClass& pod_class = cluster_.ClassOf(replacement);
  const NodeScores scores = scheduler_.ProfileOf(replacement).framework->Score(pod_class, prospects.nodes);
  prospects.likely = prospects.nodes;
  scores.KeepTopScored(prospects.likely, cluster_.fast_paths().vectors);
  const size_t contenders = ContendersFor(pod_class, cluster_.nodes().size(), prospects.nodes.Count(), samples_);
  if (prospects.likely.Count() >= contenders) {
    prospects.nodes = prospects.likely;
    return prospects;
  }
  top_scores_.assign(contenders, INT32_MIN);  // A heap, with the lowest in front.
  for (const NodeId node : prospects.nodes) {
    if (scores.TotalOf(node) <= top_scores_.front()) continue;
    std::ranges::pop_heap(top_scores_, std::greater());
    top_scores_.back() = scores.TotalOf(node);
    std::ranges::push_heap(top_scores_, std::greater());
  }
  NodeMask best = cluster_.nodes().None();
  for (const NodeId node : prospects.nodes) {
    if (scores.TotalOf(node) >= top_scores_.front()) best.Add(node);
  }
  prospects.nodes = std::move(best);
  return prospects;
}

std::string Verifier::NoFit(PodId replacement) {
  return "its replacement would stay Pending: " + scheduler_.Diagnose(replacement).Message();
}

Verifier::OrRefusal<Verifier::Prospects> Verifier::Foresee(PodId pod, PodId replacement, std::span<const Ghost> ghosts,
                                                           const Ghost& own) {
  Trial trial(cluster_);
  trial.Unplace(pod);
  Prospects gone = ProspectsNow(replacement);
  if (gone.nodes.None()) return tl::unexpected(NoFit(replacement));
  if (gone.nodes == cluster_.nodes().Only(own.node)) return gone;

  for (const Ghost& ghost : ghosts) trial.Place(ghost.pod, ghost.node, ghost.allocation);
  // A StatefulSet makes the replacement only once the pod has gone.
  if (!cluster_.pod(pod).meta.HasOwnerOfKind("StatefulSet")) trial.Place(own.pod, own.node, own.allocation);
  Prospects meanwhile = ProspectsNow(replacement);
  if (mode_ == PlanMode::kSteered) meanwhile.nodes &= gone.nodes;
  if (meanwhile.nodes.None()) return tl::unexpected("while it terminates, " + NoFit(replacement));
  if (mode_ == PlanMode::kPredicted) meanwhile.nodes |= gone.nodes;
  return meanwhile;
}

std::string Verifier::Objection(NodeId node, const LandingJudge& judge) const {
  NodeMask only = cluster_.nodes().Only(node);
  std::vector<Rejection> rejections;
  FeasibleNodes filtered(only, {}, rejections);
  judge(filtered);
  return fmt::format("{}, which {}", cluster_.nodes().NameOf(node), rejections.at(0).reason);
}

std::optional<std::string> Verifier::Judge(PodId pod, PodId replacement, const LandingJudge& judge,
                                           Prospects& prospects) {
  const NodeId from = *cluster_.NodeOf(pod);
  NodeMask accepted = prospects.nodes;
  accepted.Remove(from);
  FeasibleNodes filtered(accepted);
  judge(filtered);

  if (mode_ == PlanMode::kSteered) {
    if (accepted.Any()) {
      prospects.nodes = std::move(accepted);
      return std::nullopt;
    }
    prospects.nodes.Remove(from);
    if (prospects.nodes.None()) return "it fits no other node";
    return "no node that it fits will do; the best is " +
           Objection(scheduler_.SelectHost(replacement, prospects.nodes), judge);
  }

  if (accepted == prospects.nodes) return std::nullopt;
  const NodeMask refused = prospects.nodes - accepted;
  const bool is_likely = refused.Intersects(prospects.likely);
  if (!is_likely &&
      ContendersFor(cluster_.ClassOf(pod), cluster_.nodes().size(), cluster_.nodes().size(), samples_) > 1)
    hampered_by_sampling_ = true;
  const std::string_view verb = prospects.likely.IsSubsetOf(refused) ? "would" : "could";
  const NodeMask worst = is_likely ? refused & prospects.likely : refused;
  if (worst.Has(from)) return fmt::format("its replacement {} return to {}", verb, cluster_.nodes().NameOf(from));
  return fmt::format("its replacement {} land on {}", verb, Objection(*worst.begin(), judge));
}

Verifier::OrRefusal<Landing> Verifier::Relocate(PodId pod, std::span<const Ghost> ghosts, const LandingJudge& judge) {
  if (std::optional<std::string> why = WhyUnknowable(pod)) return tl::unexpected(std::move(*why));
  Trial trial(cluster_);
  const PodId replacement = trial.AddPod(ReplacementFor(cluster_.pod(pod), scheduler_.schema()));
  const Ghost ghost = MakeGhost(trial, pod);
  OrRefusal<Prospects> prospects = Foresee(pod, replacement, ghosts, ghost);
  if (!prospects) return tl::unexpected(std::move(prospects.error()));
  if (std::optional<std::string> why = Judge(pod, replacement, judge, *prospects))
    return tl::unexpected(std::move(*why));

  trial.Unplace(pod);
  const bool steered = mode_ == PlanMode::kSteered;
  NodeMask& choices = steered ? prospects->nodes : prospects->likely;
  const NodeId node = scheduler_.SelectHost(replacement, choices);
  scheduler_.Place(trial, replacement, node);
  trial.Commit();
  return Landing{node, steered ? cluster_.nodes().Only(node) : std::move(prospects->nodes), ghost};
}

Verifier::OrRefusal<std::optional<Landing>> Verifier::Replace(PodId pod) {
  if (!cluster_.NodeOf(pod)) return std::nullopt;
  Trial trial(cluster_);
  const Ghost ghost = MakeGhost(trial, pod);
  trial.Unplace(pod);
  std::optional<Landing> landing;
  if (!WhyUnknowable(pod)) {
    const PodId replacement = trial.AddPod(ReplacementFor(cluster_.pod(pod), scheduler_.schema()));
    NodeMask feasible = cluster_.nodes().all();
    scheduler_.FindNodesThatFit(replacement, feasible);
    // A pod that serves is worth more than a replacement that cannot start.
    if (feasible.None() && cluster_.pod(pod).IsAvailable()) return tl::unexpected(NoFit(replacement));
    if (feasible.Any()) {
      NodeMask best = feasible;
      const NodeId node = scheduler_.SelectHost(replacement, best);
      scheduler_.Place(trial, replacement, node);
      landing = {node, std::move(feasible), ghost};
    }
  }
  trial.Commit();
  return landing;
}

}  // namespace stowage
