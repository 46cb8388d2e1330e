#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "rebalance/optimize/compact_model.h"
#include "rebalance/plan/outcomes.h"
#include "search/objective.h"

namespace stowage {

// What Shrink and MakeRoom share: searching the compact model, trying its solutions on the real one, and learning from
// what that refuses. Only a plan that has been replayed counts, so the compact model can cost quality but not validity.
class Searcher {
 public:
  Searcher(const Searcher&) = delete;
  virtual ~Searcher() = default;

 protected:
  // All three must outlive it.
  Searcher(Goal& goal, MovePlanner& planner, const SearchArgs& args);

  // Searches until `until` of the limit is used, and replays the best on the way. It leaves no attempt open.
  void SearchCompactModel(double until);

  // Takes back the last attempt, and starts another.
  void BeginAttempt();
  // Returns whether the open attempt is the best so far. If so, its moves are noted.
  bool OfferAttempt(int64_t value);
  // Whether an attempt is open that is the best.
  bool IsAtBest() const { return is_at_best_; }
  // Makes the best attempt's moves in the open one.
  void RepeatBest() { replay_.Repeat(best_moves_); }
  void CommitAttempt();
  void EndAttempt();
  std::span<PlannedMove> AttemptedMoves() const { return attempt_->moves(); }
  // For a predicted attempt: how many more times to play it, to see whether it holds however the scheduler breaks ties.
  uint64_t DrawsNeeded() const;

  // Notes that pods like this one are refused there.
  void Bar(PodId pod, NodeId node);
  // Keeps pods like this one to `nodes`, in the models that are yet to be built.
  void Confine(PodId pod, const NodeMask& nodes);
  void Learn(std::span<const MissedMove> missed);
  void BuildModel(std::span<const PodId> pending, int32_t headroom);
  void ReportProgress(const search::Score& best) const;
  bool IsOutOfTime() const { return meter_.Used(best_moves_.size()) >= 1; }
  // For the open attempt.
  SearchEnd HowItEnded(bool has_reached_bound) const;
  // Keeps the moves off the nodes that are `served`, and those that make way for them. No attempt may be open.
  void DropIdleMoves(std::vector<WantedMove>& moves, NodeMask served) const;
  // The moves of the open attempt.
  std::vector<WantedMove> Made() const { return replay_.Made(first_move_); }

  // Builds the model anew, with the lessons so far.
  virtual std::unique_ptr<search::Objective> MakeObjective() = 0;
  // Tries a solution on the real model, and learns from it.
  virtual void Try(const search::Solution& solution) = 0;
  // "12 nodes"
  virtual std::string Describe(int64_t value) const = 0;

  Goal& goal_;
  MovePlanner& planner_;
  Scheduler& scheduler_;
  Cluster& cluster_;
  const bool steers_;
  const int32_t max_moves_;
  SearchMeter meter_;
  Replay replay_;
  std::optional<CompactModel> model_;
  search::Score best_;
  search::Solution compact_best_;          // The last search's, whatever the replay made of it.
  std::vector<search::PrizeId> bargains_;  // The last objective's prizes, the best first.
  bool has_misled_ = false;                // The compact model has proposed something that was refused.
  bool has_new_lessons_ = false;           // The search should start anew.
  bool is_compact_optimal_ = false;

 private:
  // Returns whether the search has more to give.
  bool RunStage(search::Search& search, double until);
  void TimeReplay(const search::Solution& solution);

  Lessons lessons_;
  std::optional<PlanBuilder::Savepoint> attempt_;
  size_t first_move_;
  bool has_best_ = false;
  bool is_at_best_ = false;
  std::vector<WantedMove> best_moves_;
};

}  // namespace stowage
