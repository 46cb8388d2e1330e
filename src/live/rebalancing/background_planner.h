#pragma once

#include <functional>
#include <future>
#include <memory>
#include <optional>
#include <stop_token>
#include <thread>

#include "rebalance/planner.h"
#include "schedule/engine.h"

namespace stowage {

// Makes one plan at a time on a copy of the cluster, on a thread of its own, so that scheduling goes on meanwhile.
// Its end cancels the plan under way.
class BackgroundPlanner {
 public:
  using MakePlan = std::function<Result<Plan>(Scheduler&, const Policy&, const PlanOptions&)>;

  struct Job {
    PlanOptions options;
    // These two run on the planner's thread, where they are given: one before the plan, and one after.
    std::function<Result<PrometheusSamples>(const std::stop_token&)> query_prometheus;
    std::function<void(const Plan&)> on_plan;
    // Takes the place of PlanRebalance, where it is given.
    MakePlan make_plan;
    bool returns_engine = false;  // Otherwise the copy is freed on the planner's thread too.
  };
  struct Planned {
    Plan plan;
    PlanOptions options;  // With Prometheus' answers.
    std::unique_ptr<Engine> engine;
  };

  // Both must outlive it.
  BackgroundPlanner(const Engine& engine, const Policy& policy) : engine_(engine), policy_(policy) {}

  // Copies the cluster, which is all that the caller waits for. It must not be busy.
  void Start(Job job);
  // Whether a plan has been started and not yet taken.
  bool IsBusy() const { return planned_.valid(); }
  void Wait() const { planned_.wait(); }
  // Nothing while the plan is still being made.
  std::optional<Result<Planned>> Take();

 private:
  const Engine& engine_;
  const Policy& policy_;
  std::future<Result<Planned>> planned_;
  std::jthread thread_;
};

}  // namespace stowage
