#include "rebalance/descheduler/descheduler.h"

#include <deque>
#include <variant>

#include "rebalance/descheduler/plugins.h"
#include "rebalance/plan/strategy_timer.h"

namespace stowage {

DeschedulerPlugin::DeschedulerPlugin(const StrategyContext& context, PlanBuilder& plan, DisruptionLimits& limits)
    : context_(context), plan_(plan), limits_(limits) {
  const UtilizationArgs* args = std::get_if<LowNodeUtilizationArgs>(&context.entry.args);
  if (!args) args = std::get_if<HighNodeUtilizationArgs>(&context.entry.args);
  if (!args) return;
  utilization_.emplace(context, *args, NodeUsage::Terminating::kCounted).classifier().Classify();
  empty_before_ = utilization_->EmptyNodes();
}

bool DeschedulerPlugin::Evict(PodId pod, std::string reason) {
  const Evictor& evictor = context_.evictor;
  std::optional<std::string> refusal = limits_.WhyImmovable(evictor, pod);
  const std::optional<std::string> cap = refusal ? std::nullopt : limits_.WhyCapped(pod);
  if (cap) refusal = cap;
  if (!refusal) refusal = limits_.WhyNotIn(plan_.wave(), pod);
  if (!refusal) refusal = evictor.WhyFitsNowhereElse(pod, *pass().BoundNode(pod));
  if (refusal) {
    plan_.RecordKept(context_, pod, std::move(*refusal), cap.has_value());
    return false;
  }
  plan_.Add(context_, pod, std::move(reason));
  return true;
}

void DeschedulerPlugin::EvictEach(const ReasonFor& reason_for,
                                  const std::function<void(std::vector<PodId>&)>& prioritize) {
  for (const PodId pod :
       FindPodsToEvict(context_, [&](PodId each) { return reason_for(each).has_value(); }, prioritize)) {
    if (pass().IsCancelled()) return;
    if (std::optional<std::string> reason = reason_for(pod)) Evict(pod, std::move(*reason));
  }
}

void DeschedulerPlugin::EvictRunning(const PodScope& scope, const ReasonFor& reason_for) {
  EvictEach([&](PodId id) {
    const Pod& pod = cluster().pod(id);
    return !pod.IsFinished() && scope.Covers(pod) ? reason_for(id) : std::nullopt;
  });
}

void DeschedulerPlugin::Report(Plan& plan) {
  if (!utilization_) return;
  utilization_->classifier().has_target() ? utilization_->ReportLow(plan)
                                          : utilization_->ReportHigh(empty_before_, {}, plan);
}

void Deschedule(DeschedulerPlugin& plugin, const SearchArgs& /*args*/) {
  plugin.plan().Note(fmt::format("{} does nothing with --no-verify, since it needs to know where pods land.",
                                 plugin.context().entry.name));
}

Plan PlanAsDescheduler(Pass& pass) {
  DisruptionLimits limits(pass, DisruptionLimits::Scope::kEvictionApi);
  PlanBuilder builder(pass, limits);
  std::deque<DeschedulerPlugin> plugins;
  for (const StrategyContext& context : pass.strategies()) plugins.emplace_back(context, builder, limits);
  StrategyTimer timer(pass);
  for (DeschedulerPlugin& plugin : plugins) {
    if (!pass.HasEnoughNodes() || pass.IsCancelled()) break;
    timer.Time(plugin.context().position,
               [&] { std::visit([&](const auto& args) { Deschedule(plugin, args); }, plugin.context().entry.args); });
  }
  Plan plan = builder.ToPlan();
  plan.times = timer.times();
  for (DeschedulerPlugin& plugin : plugins) plugin.Report(plan);
  return plan;
}

}  // namespace stowage
