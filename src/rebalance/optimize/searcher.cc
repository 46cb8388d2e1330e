#include "rebalance/optimize/searcher.h"

#include <algorithm>
#include <ranges>

#include "base/text.h"

namespace stowage {
namespace {

int32_t MovesLeft(const Pass& pass, const SearchArgs& args) {
  int64_t most = std::min<int64_t>(args.max_moves.value_or(INT32_MAX), INT32_MAX);
  // A pass that plans again must not start the count anew.
  if (args.max_moves) most -= pass.progress().total();
  if (const std::optional<int64_t>& cap = pass.policy().caps.total)
    most = std::min(most, *cap - pass.progress().total());
  return static_cast<int32_t>(std::max<int64_t>(0, most));
}

}  // namespace

Searcher::Searcher(Goal& goal, MovePlanner& planner, const SearchArgs& args)
    : goal_(goal),
      planner_(planner),
      scheduler_(goal.pass().scheduler()),
      cluster_(scheduler_.cluster()),
      steers_(goal.pass().steers()),
      max_moves_(MovesLeft(goal.pass(), args)),
      meter_(args, goal.pass().options()),
      replay_(goal, planner, meter_),
      first_move_(planner.plan().moves().size()) {}

void Searcher::BuildModel(std::span<const PodId> pending, int32_t headroom) {
  EndAttempt();
  if (!model_ || std::exchange(has_new_lessons_, false))
    model_.emplace(goal_, planner_, CompactModel::Question{pending, headroom, max_moves_}, lessons_);
}

void Searcher::ReportProgress(const search::Score& best) const {
  if (const auto& report = goal_.pass().options().search.on_progress)
    report(std::min(1.0, meter_.Used()), fmt::format("{} in {}", Describe(best.value), Counted(best.moves, "move")));
}

bool Searcher::RunStage(search::Search& search, double until) {
  // A plan that is refused in part is replayed again without that part.
  const auto to_replay = [&] { return static_cast<size_t>(search.best().score.moves) * (has_misled_ ? 3 : 1); };
  do {
    meter_.CountIterations(search.Run(meter_.NextSlice(until, to_replay())));
    ReportProgress(search.best().score);
  } while (!search.IsOver() && meter_.Used(to_replay()) < until);
  return !search.IsOver();
}

void Searcher::TimeReplay(const search::Solution& solution) {
  constexpr size_t kSample = 1000;
  BeginAttempt();
  Learn(replay_.Play(model_->MovesOf(std::span(solution.steps).first(kSample))));
  EndAttempt();
}

// A short first stage shows whether the real model agrees, and how long a replay takes. While it does not agree, the
// stages stay short, and each starts anew with what the last has taught.
void Searcher::SearchCompactModel(double until) {
  constexpr double kShortStage = 0.05;
  constexpr int32_t kLongReplay = 5000;
  constexpr int kMostRestarts = 8;
  constexpr double kShareIfMisled = 0.6;  // If it misleads again, the rest is for searching on the real model.
  for (int restarts = 0;; ++restarts) {
    const std::unique_ptr<search::Objective> objective = MakeObjective();
    search::Search search(model_->problem(), *objective, meter_.workers(), goal_.pass().options().search.seed);
    const auto is_late = [&] { return meter_.Used(static_cast<size_t>(search.best().score.moves)) >= until; };
    const auto should_restart = [&] {
      return has_new_lessons_ && restarts < kMostRestarts && !is_late() && meter_.Used() < kShareIfMisled;
    };
    std::optional<search::Score> tried;
    const auto try_best = [&] {
      if (!tried || search.best().score.Beats(*tried)) Try(search.best());
      tried = search.best().score;
    };
    if (RunStage(search, std::min(until, meter_.Used() + kShortStage)) && !is_late()) {
      search.best().score.moves > kLongReplay ? TimeReplay(search.best()) : try_best();
      if (has_misled_ && !should_restart() && RunStage(search, std::min(until, kShareIfMisled))) try_best();
      if (!has_new_lessons_ && !search.IsOver()) RunStage(search, until);
    }
    try_best();
    compact_best_ = search.best();
    bargains_ = search.relaxation().best_first;
    is_compact_optimal_ = search.IsOptimal();
    if (!should_restart()) return;
  }
}

void Searcher::BeginAttempt() {
  EndAttempt();
  attempt_.emplace(planner_.plan());
}

void Searcher::EndAttempt() {
  attempt_.reset();
  is_at_best_ = false;
}

bool Searcher::OfferAttempt(int64_t value) {
  const search::Score score{value, static_cast<int32_t>(attempt_->moves().size())};
  if (has_best_ && !score.Beats(best_)) return false;
  best_ = score;
  best_moves_ = Made();
  return has_best_ = is_at_best_ = true;
}

void Searcher::CommitAttempt() {
  attempt_->Commit();
  EndAttempt();
}

uint64_t Searcher::DrawsNeeded() const {
  constexpr size_t kMovesInAllDraws = 4000;
  const std::span<const PlannedMove> moves = attempt_->moves();
  const bool has_ties =
      std::ranges::any_of(moves, [](const PlannedMove& each) { return each.move.other_landings > 0; });
  return has_ties ? std::clamp<size_t>(kMovesInAllDraws / moves.size(), 2, 24) : 0;
}

void Searcher::Bar(PodId pod, NodeId node) {
  NodeMask& barred = lessons_.barred.try_emplace(cluster_.ClassOf(pod).id, cluster_.nodes().None()).first->second;
  has_new_lessons_ = has_new_lessons_ || !barred.Has(node);
  barred.Add(node);
  has_misled_ = true;
}

void Searcher::Learn(std::span<const MissedMove> missed) {
  for (const MissedMove& each : missed) {
    if (!each.must_stay) {
      if (each.move.to) Bar(each.move.pod, *each.move.to);
      continue;
    }
    // What stops it, such as its Job's backoffLimit, stops the replicas that have not moved yet too.
    for (const PodClass::Placement& placed : cluster_.ClassOf(each.move.pod).placed) {
      if (goal_.pass().IsCandidate(placed.pod) && lessons_.staying.try_emplace(placed.pod, *each.refusal).second)
        has_new_lessons_ = has_misled_ = true;
    }
  }
}

void Searcher::Confine(PodId pod, const NodeMask& nodes) {
  lessons_.barred[cluster_.ClassOf(pod).id] = cluster_.nodes().all() - nodes;
}

void Searcher::DropIdleMoves(std::vector<WantedMove>& moves, NodeMask served) const {
  std::vector<WantedMove> needed;
  for (const WantedMove& move : std::views::reverse(moves)) {
    if (!served.Has(*cluster_.NodeOf(move.pod))) continue;
    needed.push_back(move);
    if (move.to) served.Add(*move.to);
  }
  moves.assign(needed.rbegin(), needed.rend());
}

SearchEnd Searcher::HowItEnded(bool has_reached_bound) const {
  constexpr double kNearlyAll = 0.9;
  const bool has_fewest_moves = AttemptedMoves().empty() || (is_compact_optimal_ && !has_misled_ &&
                                                             std::ssize(AttemptedMoves()) <= compact_best_.score.moves);
  if (has_reached_bound && has_fewest_moves) return SearchEnd::kOptimal;
  if (meter_.IsInterrupted()) return SearchEnd::kInterrupted;
  return meter_.Used() >= kNearlyAll ? SearchEnd::kLimit : SearchEnd::kExhausted;
}

}  // namespace stowage
