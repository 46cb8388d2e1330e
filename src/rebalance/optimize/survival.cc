#include "rebalance/optimize/survival.h"

#include "rehearsal/drill.h"
#include "rehearsal/drill_player.h"

namespace stowage {
namespace {

// The cluster as the API server will have it when the plan is done: replacements run, and evicted pods have gone.
ClusterCopy AfterPlan(ClusterCopy planned, const std::set<std::string>& freed) {
  ClusterCopy after{.snapshot = {.objects = std::move(planned.snapshot.objects)},
                    .budgets = std::move(planned.budgets)};
  for (Node& node : planned.snapshot.nodes) {
    if (!freed.contains(node.meta.name)) after.snapshot.nodes.push_back(std::move(node));
  }
  auto next = planned.pods.begin();
  for (size_t i = 0; i < planned.snapshot.pods.size(); ++i) {
    Pod& pod = planned.snapshot.pods[i];
    const ClusterCopy::PodState* state = next != planned.pods.end() && next->position == i ? &*next++ : nullptr;
    const bool is_placed = state && !state->node.empty();
    if (state && !is_placed && !pod.IsFinished() && (!state->listed || !pod.node_name.empty())) continue;
    if (is_placed && pod.node_name.empty()) {
      pod.node_name = state->node;
      pod.status = {.phase = Phase::kRunning, .ready = true};
    }
    if (freed.contains(std::string(pod.HomeNode()))) continue;
    if (is_placed) after.pods.push_back({after.snapshot.pods.size(), state->node, "", state->allocation});
    after.snapshot.pods.push_back(std::move(pod));
  }
  return after;
}

}  // namespace

Survival::Survival(const Engine& engine, std::string label, Time now)
    : engine_(engine), label_(std::move(label)), now_(now), before_(Play({})) {}

Result<Survival::Harm> Survival::Play(const std::set<std::string>& freed) const {
  EngineCopy copy = engine_.Copy();
  copy.cluster = AfterPlan(std::move(copy.cluster), freed);
  STOWAGE_ASSIGN(const std::unique_ptr<Engine> engine, Engine::Make(std::move(copy)));
  Baseline baseline(engine->scheduler(), now_);
  const Result<std::vector<Drill>> drills = DrillsForEach(engine->cluster(), Drill::Kind::kOutage, label_);
  if (!drills) return Fail("no {} would be left to lose", label_);
  const DrillPlayer player(baseline);
  Harm harm{.drills = drills->size()};
  for (const Drill& drill : *drills) {
    const DrillResult result = RunDrill(player, drill);
    for (const std::vector<Shortfall>* list : {&result.workloads, &result.unknown, &result.down_until_replaced}) {
      for (const Shortfall& each : *list) {
        const std::string workload = each.kind + " " + each.name;
        if (list != &result.down_until_replaced) harm.running[{drill.name, workload}] = each.running;
        if (list == &result.down_until_replaced || each.running == 0) harm.down.try_emplace(workload, drill.name);
      }
    }
  }
  return harm;
}

std::optional<std::string> Survival::WhyWorse(const std::set<std::string>& freed) const {
  if (!before_) return before_.error().message;
  const Result<Harm> after = Play(freed);
  if (!after) return after.error().message;
  for (const auto& [key, running] : after->running) {
    if (const int32_t* earlier = FindOrNull(before_->running, key); !earlier || running < *earlier)
      return fmt::format("without it, losing {} would leave {} with fewer pods than now", key.first, key.second);
  }
  for (const auto& [workload, drill] : after->down) {
    if (!before_->down.contains(workload))
      return fmt::format("without it, losing {} would take all of {} down", drill, workload);
  }
  return std::nullopt;
}

}  // namespace stowage
