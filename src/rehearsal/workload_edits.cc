#include "rehearsal/workload_edits.h"

#include <algorithm>

#include "base/text.h"
#include "explain/spec_edits.h"

namespace stowage {
namespace {

using EditScales = std::vector<EditScale>;

EditScale OneStep(std::string kind, WorkloadEdit edit) {
  return {std::move(kind), 1, [edit = std::move(edit)](int64_t) { return edit; }};
}

template <class Change>
WorkloadEdit EditOfTemplate(std::string summary, Change change) {
  return {std::move(summary), [change = std::move(change)](Workload& workload) {
            PodSpec spec = *workload.pod_template.spec;
            change(spec);
            workload.pod_template.spec = std::move(spec);
          }};
}

EditScale ScaleOf(std::string kind, const std::vector<SpecEdit>& edits) {
  return {std::move(kind), std::ssize(edits), [edits](int64_t step) {
            const SpecEdit& edit = edits[static_cast<size_t>(step)];
            return EditOfTemplate(Join(edit.steps, ", and "), [edit](PodSpec& edited) { edited = edit.spec; });
          }};
}

void AddStrategyEdits(const Workload& workload, EditScales& scales) {
  const UpdateStrategy& strategy = workload.strategy;
  if (strategy.type != UpdateStrategy::Type::kRollingUpdate) return;
  if (workload.kind == "DaemonSet" && strategy.max_surge.value > 0) {
    scales.push_back(OneStep("strategy", {"set maxSurge to 0 and maxUnavailable to 1", [](Workload& edited) {
                                            edited.strategy.max_surge = {};
                                            edited.strategy.max_unavailable = {.value = 1};
                                          }}));
  }
  if (workload.kind != "Deployment") return;
  const auto least = static_cast<int32_t>(strategy.max_unavailable.RoundedDownOf(workload.replicas) + 1);
  if (least > workload.replicas) return;
  scales.push_back({"strategy", workload.replicas - least + 1, [least](int64_t step) {
                      const CountOrPercent allowed{.value = least + static_cast<int32_t>(step)};
                      return WorkloadEdit{fmt::format("set maxUnavailable to {}", allowed.value),
                                          [allowed](Workload& edited) { edited.strategy.max_unavailable = allowed; }};
                    }});
}

void AddSpreadEdits(const PodSpec& spec, bool is_rollout, EditScales& scales) {
  if (CountsTaintedNodes(spec)) scales.push_back(OneStep("spread", HonorTaints()));
  for (const std::vector<SpecEdit>& edits : SpreadPolicyEdits(spec)) {
    // Those for taints would repeat the one above.
    if (!edits.empty() && CountsTaintedNodes(edits.back().spec) == CountsTaintedNodes(spec))
      scales.push_back(ScaleOf("spread", edits));
  }
  const auto counts_old_pods = [](const SpreadConstraint& each) { return each.hard && each.match_label_keys.empty(); };
  if (!is_rollout || std::ranges::none_of(spec.spread, counts_old_pods)) return;
  const auto by_revision = [](PodSpec& edited) {
    for (SpreadConstraint& each : edited.spread) each.match_label_keys.emplace_back(kTemplateHashLabel);
  };
  scales.push_back(
      OneStep("spread",
              EditOfTemplate("set matchLabelKeys: [pod-template-hash] on its topologySpreadConstraints", by_revision)));
}

// Lowers the request of the container that asks for most, in round steps.
void AddRequestEdits(const PodSpec& spec, std::string_view resource, int64_t unit, EditScales& scales) {
  const auto largest = std::ranges::max_element(spec.containers, {},
                                                [&](const Container& each) { return each.requests.Amount(resource); });
  const int64_t asked = largest == spec.containers.end() ? 0 : largest->requests.Amount(resource);
  const int64_t steps = (asked - 1) / unit;
  if (steps <= 0) return;
  scales.push_back({"request", steps, [=, name = largest->name](int64_t step) {
                      const int64_t amount = (steps - step) * unit;
                      return EditOfTemplate(
                          fmt::format("lower the {} request of container {} from {} to {}", resource, name,
                                      FormatAmount(resource, asked), FormatAmount(resource, amount)),
                          [=](PodSpec& edited) {
                            for (Container& each : edited.containers) {
                              if (each.name == name) each.requests[resource] = QuantityOf(resource, amount);
                            }
                          });
                    }});
}

void AddRuleEdits(const PodSpec& spec, const NodeTable& nodes, EditScales& scales) {
  for (const std::vector<SpecEdit>& edits : SingleRelaxations(spec, &nodes)) scales.push_back(ScaleOf("rule", edits));
}

// Every pod that runs may be lost at once.
void AddJobEdits(const Workload& workload, EditScales& scales) {
  if (workload.job.backoff_limit_per_index) return;
  const int64_t limit = workload.job.backoff_limit;
  const int64_t enough = int64_t{workload.job.failed_pods} + 2 * int64_t{workload.job.parallelism};
  if (enough <= limit || enough > INT32_MAX) return;
  scales.push_back({"backoff-limit", enough - limit, [limit](int64_t step) {
                      const auto raised = static_cast<int32_t>(limit + step + 1);
                      return WorkloadEdit{fmt::format("raise backoffLimit from {} to {}", limit, raised),
                                          [raised](Workload& edited) { edited.job.backoff_limit = raised; }};
                    }});
}

}  // namespace

bool CountsTaintedNodes(const PodSpec& spec) {
  return std::ranges::any_of(spec.spread,
                             [](const SpreadConstraint& each) { return each.hard && !each.honors_taints; });
}

WorkloadEdit HonorTaints() {
  return EditOfTemplate("set nodeTaintsPolicy: Honor on its topologySpreadConstraints", [](PodSpec& edited) {
    for (SpreadConstraint& each : edited.spread) each.honors_taints = true;
  });
}

std::vector<EditScale> EditsFor(const Workload& workload, Obstacle::Kind obstacle, bool is_release,
                                const NodeTable& nodes) {
  using Kind = Obstacle::Kind;
  constexpr int64_t kCpuStep = 10;
  constexpr int64_t kMemoryStep = 16 << 20;
  const PodSpec& spec = *workload.pod_template.spec;
  const bool lacks_room = obstacle == Kind::kQuota || obstacle == Kind::kUnschedulable;
  EditScales scales;
  if (obstacle == Kind::kJobFailed) AddJobEdits(workload, scales);
  if (obstacle == Kind::kUnschedulable) AddSpreadEdits(spec, is_release && workload.kind == "Deployment", scales);
  if (!is_release) return scales;
  if (lacks_room || obstacle == Kind::kVolumeInUse) AddStrategyEdits(workload, scales);
  if (lacks_room || obstacle == Kind::kRefused) {
    AddRequestEdits(spec, kCpu, kCpuStep, scales);
    AddRequestEdits(spec, kMemory, kMemoryStep, scales);
  }
  if (obstacle == Kind::kUnschedulable) AddRuleEdits(spec, nodes, scales);
  return scales;
}

}  // namespace stowage
