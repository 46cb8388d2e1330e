#include "rebalance/plan/landing_predictor.h"

#include <algorithm>
#include <cmath>

namespace stowage {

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

size_t LandingPredictor::ContendersFor(PodId pod, size_t feasible) const {
  const int32_t* percent = FindOrNull(pass_.options().samples, cluster_.pod(pod).spec->scheduler_name);
  return ContenderCount(cluster_.nodes().size(), feasible, percent ? *percent : 0);
}

LandingPredictor::Candidates LandingPredictor::CandidatesNow(const Question& question) {
  const PodId replacement = question.replacement;
  Candidates candidates{.nodes = question.only ? cluster_.nodes().Only(*question.only) : cluster_.nodes().all()};
  scheduler_.FindNodesThatFit(replacement, candidates.nodes);
  if (pass_.steers() || candidates.nodes.None()) return candidates;

  const PodClass& pod_class = cluster_.ClassOf(replacement);
  const NodeScores scores = scheduler_.ProfileOf(replacement).framework->Score(pod_class, candidates.nodes);
  candidates.likely = candidates.nodes;
  scores.KeepTopScored(candidates.likely, cluster_.fast_paths().vectors);
  const size_t contenders = ContendersFor(replacement, candidates.nodes.Count());
  NodeMask best = candidates.likely;
  for (NodeMask next; best.Count() < contenders; best |= next) {
    next = candidates.nodes;
    next -= best;
    scores.KeepTopScored(next, cluster_.fast_paths().vectors);
  }
  candidates.nodes = std::move(best);
  return candidates;
}

std::string LandingPredictor::WhyPending(PodId replacement) const {
  return "its replacement would stay Pending: " + scheduler_.Diagnose(replacement).Message();
}

OrRefusal<LandingPredictor::Candidates> LandingPredictor::PredictNodes(const Question& question) {
  const auto refuse = [&](const char* when) {
    return tl::unexpected(question.only ? std::string() : when + WhyPending(question.replacement));
  };
  const NodeId from = *cluster_.NodeOf(question.pod);
  Trial trial(cluster_);
  trial.Unplace(question.pod);
  Candidates gone = CandidatesNow(question);
  if (gone.nodes.None()) return refuse("");
  if (gone.nodes == cluster_.nodes().Only(from)) return gone;

  for (const TerminatingPod& other : question.others) trial.Place(other.pod, other.node, other.allocation);
  if (question.own) trial.Place(question.own->pod, from, question.own->allocation);
  Candidates meanwhile = CandidatesNow(question);
  if (pass_.steers()) meanwhile.nodes &= gone.nodes;
  if (meanwhile.nodes.None()) return refuse("while it terminates, ");
  if (!pass_.steers()) meanwhile.nodes |= gone.nodes;
  return meanwhile;
}

}  // namespace stowage
