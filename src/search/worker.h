#pragma once

#include "search/mover.h"
#include "search/relaxation.h"
#include "search/selection.h"
#include "search/sequencer.h"
#include "search/solution.h"

namespace stowage::search {

// One thread's search. It first wins what it can, the best bargains first. Then it changes the goal and repairs: it
// trades prizes for better ones, and undoes a trade that cannot be packed. The rest of its time goes on taking moves
// back, by simulated annealing. Only a packing for which it has found an order of moves becomes its best.
class Worker {
 public:
  // All three must outlive it.
  Worker(const Problem& problem, const Objective& objective, const Relaxation& relaxation, uint64_t seed);
  Worker(const Worker&) = delete;

  // `progress` says how much of the whole search is over, from 0 to 1.
  void Run(Allowance allowance, double progress);
  const Solution& best() const { return best_; }
  // Goes on from another's solution.
  void Adopt(const Solution& solution);

  // No plan beats its best.
  bool IsOptimal() const { return is_optimal_; }
  // It has found nothing better for so long, given the problem's size, that it is unlikely to.
  bool IsStalled() const { return stalled_for_ > patience_; }
  int64_t spent() const { return allowance_.spent(); }

 private:
  Score score() const { return {selection_.value(), packing_.moves()}; }
  void WinNextBargain();
  void SeekValue();
  void SeekFewerMoves(double temperature);
  // Leaves the packing changed, for the caller to keep or undo.
  bool Pack(const Trade& trade, int64_t iterations, int32_t hopeless);
  // Keeps the change to the packing, if there is still an order for it.
  bool Keep(const Trade& trade);
  void RecordIfBest();
  bool FindOrder();
  void Record();

  const Problem& problem_;
  const Objective& objective_;
  const Relaxation& relaxation_;
  Random random_;
  Allowance allowance_;
  Packing packing_;
  Mover mover_;
  Sequencer sequencer_;
  Selection selection_;
  Solution best_;
  bool is_optimal_ = false;
  bool may_lose_value_ = false;
  size_t bargains_tried_ = 0;
  int64_t ordered_at_ = 0;  // In what this run has spent.
  int64_t stalled_for_ = 0;
  int64_t patience_ = 0;
};

}  // namespace stowage::search
