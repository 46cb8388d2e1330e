#include "rebalance/search_plans.h"

#include <algorithm>

#include "rebalance/plan/outcomes.h"

namespace stowage {
namespace {

Policy WithShareOfLimit(Policy policy, double share) {
  StrategyArgs& any = policy.profiles[0].strategies[0].args;
  SearchArgs& args = std::holds_alternative<ShrinkArgs>(any) ? static_cast<SearchArgs&>(std::get<ShrinkArgs>(any))
                                                             : std::get<MakeRoomArgs>(any);
  args.time_limit = std::max(Duration(1), std::chrono::duration_cast<Duration>(share * args.time_limit));
  if (args.iterations) args.iterations = 1 + static_cast<int64_t>(share * static_cast<double>(*args.iterations));
  return policy;
}

PlanOptions WithShareOfProgress(PlanOptions options, double start, double share) {
  if (const auto report = options.search.on_progress)
    options.search.on_progress = [=](double progress, std::string_view best) {
      report(start + share * progress, best);
    };
  return options;
}

}  // namespace

Policy PolicyForSearch(Policy base, StrategyArgs args) {
  const std::string_view name = std::holds_alternative<ShrinkArgs>(args) ? ShrinkArgs::kName : MakeRoomArgs::kName;
  auto own = std::ranges::find_if(base.profiles, [&](const PolicyProfile& profile) {
    return std::ranges::count(profile.strategies, name, &StrategyEntry::name) > 0;
  });
  if (own == base.profiles.end()) own = base.profiles.begin();
  PolicyProfile profile{.name = "default"};
  if (own != base.profiles.end()) profile = {.name = own->name, .evictor = own->evictor};
  profile.strategies.push_back({name, true, std::move(args)});
  base.profiles = {std::move(profile)};
  base.metrics = {};
  return base;
}

Result<Plan> PlanSearch(Engine& engine, Policy policy, PlanOptions options) {
  constexpr double kSteeredShare = 0.25;
  options.search.engine = &engine;
  if (options.mode == PlanMode::kSteered) return PlanRebalance(engine.scheduler(), policy, options);

  STOWAGE_ASSIGN(Plan plan, PlanRebalance(engine.scheduler(), WithShareOfLimit(policy, 1 - kSteeredShare),
                                          WithShareOfProgress(options, 0, 1 - kSteeredShare)));
  if (options.search.interrupt.stop_requested()) return plan;
  options.mode = PlanMode::kSteered;
  STOWAGE_ASSIGN(const Plan steered,
                 PlanRebalance(engine.scheduler(), WithShareOfLimit(std::move(policy), kSteeredShare),
                               WithShareOfProgress(options, 1 - kSteeredShare, kSteeredShare)));
  if (plan.shrink) {
    ShrinkOutcome outcome = *plan.shrink;
    outcome.steered_saving = std::max(outcome.saving, steered.shrink->saving);
    plan.shrink = std::make_shared<const ShrinkOutcome>(std::move(outcome));
  } else {
    RoomOutcome outcome = *plan.room;
    outcome.steered_pods = std::max(outcome.admitted.size(), steered.room->admitted.size());
    plan.room = std::make_shared<const RoomOutcome>(std::move(outcome));
  }
  return plan;
}

std::optional<Plan> PlanRoomFor(Engine& engine, PodId pod, Time now) {
  constexpr int64_t kIterations = 4000;
  MakeRoomArgs args;
  args.iterations = kIterations;
  args.pods = {engine.cluster().pod(pod).meta.Key()};
  Result<Plan> plan =
      PlanSearch(engine, PolicyForSearch({}, std::move(args)), {.mode = PlanMode::kSteered, .now = now});
  if (!plan || plan->moves.empty() || plan->room->admitted.empty()) return std::nullopt;
  return std::move(*plan);
}

}  // namespace stowage
