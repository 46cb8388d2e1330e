#include "rebalance/plan/plan_builder.h"

#include <algorithm>
#include <tuple>

#include "base/text.h"
#include "rebalance/policy/pod_traits.h"

namespace stowage {

PlanBuilder::Savepoint::~Savepoint() {
  for (; plan_.moves_.size() > moves_; plan_.moves_.pop_back()) {
    const PlannedMove& last = plan_.moves_.back();
    plan_.limits_.Count(last.move.wave, last.pod, -1);
    plan_.pass_.progress().Remove(last.move, last.pod);
  }
  plan_.wave_ = wave_;
}

void PlanBuilder::Savepoint::Commit() {
  trial_.Commit();
  moves_ = plan_.moves_.size();
  wave_ = plan_.wave_;
}

PlanBuilder::PlanBuilder(Pass& pass, DisruptionLimits& limits)
    : pass_(pass), limits_(limits), trial_(pass.scheduler().cluster()) {
  for (const Move& made : pass.options().recent.made) {
    const std::optional<PodId> pod = pass.FindPod(made);
    if (pod && pass.cluster().NodeOf(*pod)) already_terminating_.push_back(TerminatingPod::TakeOff(trial_, *pod));
  }
}

Move& PlanBuilder::Add(const StrategyContext& context, PodId id, std::string reason, const Landing* landing) {
  const Pod& pod = pass_.cluster().pod(id);
  Move move{.pod = pod.meta.Key(),
            .uid = pod.meta.uid,
            .workload = OwnerKeyOf(pod),
            .from = pod.node_name,
            .to = landing ? pass_.cluster().nodes().NameOf(landing->node) : std::string(),
            .other_landings = landing ? landing->possible.Count() - 1 : 0,
            .strategy = std::string(context.entry.name),
            .profile = context.profile.name,
            .reason = std::move(reason),
            .wave = wave_,
            .only_replica = limits_.IsOnlyReplica(id),
            .conditions = {.strategy = context.position}};
  limits_.Count(wave_, id, 1);
  pass_.progress().Add(move, id);
  moves_.push_back({std::move(move), id, landing ? std::optional(landing->evicted) : std::nullopt});
  return moves_.back().move;
}

void PlanBuilder::EndWave() {
  if (!moves_.empty() && moves_.back().move.wave == wave_) ++wave_;
}

void PlanBuilder::RecordKept(const StrategyContext& context, PodId pod, std::string reason, bool capped) {
  kept_[pod] = {&context, std::move(reason), capped};
}

void PlanBuilder::Note(std::string note) {
  if (!Contains(notes_, note)) notes_.push_back(std::move(note));
}

Plan PlanBuilder::ToPlan() const {
  Plan plan{.mode = pass_.options().mode, .notes = notes_};
  for (const PlannedMove& planned : moves_) plan.moves.push_back(planned.move);
  for (const auto& [id, kept] : kept_) {
    if (pass_.progress().WasEvicted(id)) continue;
    const Pod& pod = pass_.cluster().pod(id);
    plan.kept.push_back({pod.meta.Key(), pod.node_name, std::string(kept.context->entry.name),
                         kept.context->profile.name, kept.reason, kept.capped});
  }
  std::ranges::sort(plan.kept, {}, [](const KeptPod& kept) { return std::tie(kept.node, kept.pod); });
  return plan;
}

}  // namespace stowage
