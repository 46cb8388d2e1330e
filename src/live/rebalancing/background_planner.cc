#include "live/rebalancing/background_planner.h"

#include <utility>

namespace stowage {
namespace {

Result<BackgroundPlanner::Planned> PlanOnCopy(EngineCopy copy, const Policy& policy, BackgroundPlanner::Job job,
                                              const std::stop_token& stop) {
  if (job.query_prometheus) {
    STOWAGE_ASSIGN(job.options.prometheus, job.query_prometheus(stop));
    job.options.prometheus_asked = job.options.now;
  }
  STOWAGE_ASSIGN(std::unique_ptr<Engine> engine, Engine::Make(std::move(copy)));
  job.options.stop = stop;
  job.options.search.engine = engine.get();
  if (!job.make_plan) job.make_plan = PlanRebalance;
  STOWAGE_ASSIGN(Plan plan, job.make_plan(engine->scheduler(), policy, job.options));
  job.options.stop = {};
  job.options.search.engine = nullptr;
  if (job.on_plan) job.on_plan(plan);
  if (!job.returns_engine) engine.reset();
  return BackgroundPlanner::Planned{std::move(plan), std::move(job.options), std::move(engine)};
}

}  // namespace

void BackgroundPlanner::Start(Job job) {
  std::packaged_task<Result<Planned>(std::stop_token)> task(
      [copy = engine_.Copy(), &policy = policy_, job = std::move(job)](const std::stop_token& stop) mutable {
        return PlanOnCopy(std::move(copy), policy, std::move(job), stop);
      });
  planned_ = task.get_future();
  thread_ = std::jthread(std::move(task));
}

std::optional<Result<BackgroundPlanner::Planned>> BackgroundPlanner::Take() {
  if (planned_.wait_for(Duration::zero()) != std::future_status::ready) return std::nullopt;
  return planned_.get();
}

}  // namespace stowage
