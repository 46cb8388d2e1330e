#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "rebalance/plan/disruption_limits.h"
#include "rebalance/plan/landing.h"

namespace stowage {

struct PlannedMove {
  Move move;
  PodId pod{};
  std::optional<TerminatingPod> terminating;
};

// A plan in the making: the log of its moves, and why other pods stay. It decides nothing.
// Whatever is done to the cluster during its life is undone at its end.
class PlanBuilder {
 public:
  // Takes back the moves made during its life, unless they were committed.
  class Savepoint {
   public:
    explicit Savepoint(PlanBuilder& plan)
        : plan_(plan), trial_(plan.trial_.cluster()), moves_(plan.moves_.size()), wave_(plan.wave_) {}
    ~Savepoint();
    // The moves made so far in its life.
    std::span<PlannedMove> moves() const { return std::span(plan_.moves_).subspan(moves_); }
    void Commit();

   private:
    PlanBuilder& plan_;
    Trial trial_;
    size_t moves_;
    int32_t wave_;
  };

  // Tells `pass` and `limits` of each move, and of each that is taken back.
  PlanBuilder(Pass& pass, DisruptionLimits& limits);

  // The pods that the pass evicted before this plan and that have yet to go. They are taken off their nodes.
  std::span<const TerminatingPod> already_terminating() const { return already_terminating_; }
  std::span<const PlannedMove> moves() const { return moves_; }
  // Logs a move in the current wave. The caller fills in what else it knows, the nodes aside.
  Move& Add(const StrategyContext& context, PodId pod, std::string reason, const Landing* landing = nullptr);

  int32_t wave() const { return wave_; }
  // The next move opens a new wave.
  void EndWave();

  void RecordKept(const StrategyContext& context, PodId pod, std::string reason, bool capped = false);
  // The reason last recorded, which there must be.
  const std::string& WhyKept(PodId pod) const { return kept_.at(pod).reason; }
  void Note(std::string note);

  Plan ToPlan() const;

 private:
  struct Kept {
    const StrategyContext* context = nullptr;
    std::string reason;
    bool capped = false;
  };

  Pass& pass_;
  DisruptionLimits& limits_;
  Trial trial_;
  std::vector<TerminatingPod> already_terminating_;
  std::vector<PlannedMove> moves_;
  int32_t wave_ = 1;
  FlatMap<PodId, Kept> kept_;
  std::vector<std::string> notes_;
};

}  // namespace stowage
