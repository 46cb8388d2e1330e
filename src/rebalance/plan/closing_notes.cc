#include "rebalance/plan/closing_notes.h"

#include <algorithm>
#include <map>
#include <variant>

#include "base/text.h"
#include "rebalance/policy/pod_traits.h"

namespace stowage {
namespace {

// The pods that one reason holds for.
struct PodTally {
  size_t count = 0;
  std::string first;

  void Add(const Pod& pod) {
    if (std::string key = pod.meta.Key(); count++ == 0 || key < first) first = std::move(key);
  }
  std::string Text() const { return count == 1 ? first : fmt::format("{} and {}", first, Counted(count - 1, "other")); }
};

// Says why one strategy has neither moved nor kept a pod. Each sentence follows the strategy's name.
class IdleStrategy {
 public:
  explicit IdleStrategy(const Pass& pass) : pass_(pass), cluster_(pass.cluster()) {}

  std::vector<std::string> operator()(const UtilizationArgs& /*args*/) const {
    return {"finds no pod to take from the nodes that it would relieve or empty"};
  }

  std::vector<std::string> operator()(const RemoveDuplicatesArgs& args) const {
    return Explain(args.scope, "finds no node with more than its share of a workload's replicas", kNoReason);
  }

  std::vector<std::string> operator()(const PodAntiAffinityArgs& args) const {
    return Explain(args.scope, "finds no pod that breaks its required anti-affinity", kNoReason);
  }

  std::vector<std::string> operator()(const TopologySpreadArgs& args) const {
    return Explain(args.scope, "finds no skew to even out", [&](const Pod& pod, const Node* /*node*/) -> const char* {
      if (std::ranges::all_of(pod.spec->spread, [&](const SpreadConstraint& each) { return args.Minds(each); }))
        return nullptr;
      return args.soft ? "its constraints do not list DoNotSchedule" : "its constraints do not list ScheduleAnyway";
    });
  }

  std::vector<std::string> operator()(const NodeTaintsArgs& args) const {
    const NodeTaintsArgs every{.includes_soft = true};
    return Explain(args.scope, "finds no pod on a node whose taints it does not tolerate",
                   [&](const Pod& pod, const Node* node) -> const char* {
                     if (!node || pod.IsFinished() || !every.EvictionReason(pod, *node)) return nullptr;
                     if (args.EvictionReason(pod, *node)) return WhyOutOfReach(node);
                     return "includePreferNoSchedule, includedTaints or excludedTaints leaves the taint out";
                   });
  }

  std::vector<std::string> operator()(const NodeAffinityArgs& args) const {
    const NodeAffinityArgs every{.required = true};
    return Explain(args.scope, "finds no pod that another node would suit better",
                   [&](const Pod& pod, const Node* node) -> const char* {
                     if (!node || pod.IsFinished()) return nullptr;
                     if (every.BreaksRequired(pod, *node))
                       return args.required ? WhyOutOfReach(node) : "nodeAffinityType does not list required affinity";
                     if (args.preferred || pod.spec->node_constraints->preferred.empty()) return nullptr;
                     return "nodeAffinityType does not list preferred affinity";
                   });
  }

  std::vector<std::string> operator()(const RemovalArgs& args) const {
    const Time now = pass_.options().now;
    return Explain(
        args.scope, "finds no pod that meets its criteria", [&](const Pod& pod, const Node* node) -> const char* {
          if (!args.EvictionReason(pod, now)) return nullptr;
          return pod.node_name.empty() ? "it looks only at pods that are bound to a node" : WhyOutOfReach(node);
        });
  }

  // Its outcome says what holds each node or pod.
  std::vector<std::string> operator()(const SearchArgs& /*args*/) const { return {}; }

 private:
  static constexpr auto kNoReason = [](const Pod& /*pod*/, const Node* /*node*/) -> const char* { return nullptr; };

  const char* WhyOutOfReach(const Node* node) const {
    if (!node) return "it looks only at nodes that exist";
    const NodeId id = *cluster_.nodes().Find(node->meta.name);
    if (!cluster_.nodes().ready().Has(id)) return "it looks only at nodes that are ready";
    return pass_.nodes().Has(id) ? nullptr : "it looks only at nodes that match the policy's nodeSelector";
  }

  // `why_passed_over` gives a reason, or null.
  template <class Why>
  std::vector<std::string> Explain(const PodScope& scope, std::string_view otherwise, Why why_passed_over) const {
    std::map<std::string_view, PodTally> passed_over;
    bool covers_any = false;
    for (const PodId id : cluster_.AllPods()) {
      const Pod& pod = cluster_.pod(id);
      if (!scope.Covers(pod)) continue;
      covers_any = true;
      const std::optional<NodeId> node = cluster_.nodes().Find(pod.node_name);
      if (const char* why = why_passed_over(pod, node ? &cluster_.nodes()[*node] : nullptr)) passed_over[why].Add(pod);
    }
    if (!covers_any) return {"finds no pod within its namespaces and labelSelector"};
    if (passed_over.empty()) return {std::string(otherwise)};
    std::vector<std::string> sentences;
    sentences.reserve(passed_over.size());
    for (const auto& [why, pods] : passed_over)
      sentences.push_back(fmt::format("passes over {}, since {}", pods.Text(), why));
    return sentences;
  }

  const Pass& pass_;
  const Cluster& cluster_;
};

void NoteIdleStrategies(const Pass& pass, Plan& plan) {
  if (!pass.HasEnoughNodes() && !plan.shrink && !plan.room) {
    plan.notes.insert(plan.notes.begin(),
                      "Fewer than two ready nodes match the policy, so there is nothing to rebalance.");
    if (plan.mode == PlanMode::kUnverified) return;
  }
  if (pass.strategies().empty()) plan.notes.emplace_back("The policy runs no strategy.");
  const std::vector<std::string> own_notes = plan.notes;
  for (const StrategyContext& context : pass.strategies()) {
    const std::string_view name = context.entry.name;
    const auto is_its_own = [&](const KeptPod& kept) { return kept.strategy == name; };
    const auto speaks_of_it = [&](const std::string& note) { return note.starts_with(name); };
    if (std::ranges::any_of(plan.kept, is_its_own) || std::ranges::any_of(own_notes, speaks_of_it)) continue;
    for (const std::string& sentence : std::visit(IdleStrategy(pass), context.entry.args)) {
      if (std::string note = fmt::format("{} {}.", name, sentence); !Contains(plan.notes, note))
        plan.notes.push_back(std::move(note));
    }
  }
}

}  // namespace

void AddClosingNotes(const Pass& pass, Plan& plan) {
  if (plan.moves.empty()) return NoteIdleStrategies(pass, plan);
  PodTally unprotected;
  PodTally awaiting;
  for (const Move& move : plan.moves) {
    const std::optional<PodId> id = pass.FindPod(move);
    if (!id) continue;
    const Pod& pod = pass.cluster().pod(*id);
    if (DeclinesEviction(pod)) unprotected.Add(pod);
    if (move.awaits_node) awaiting.Add(pod);
  }
  if (unprotected.count > 0) {
    plan.notes.push_back(fmt::format(
        "The annotation {} is false on {}, but to the descheduler any value lifts every protection. Remove it.",
        kEvictAnnotation, unprotected.Text()));
  }
  if (awaiting.count > 0) {
    plan.notes.push_back(fmt::format(
        "No node has room to replace {}. The profile has waitForAutoscaler, so they go all the same. Whether an "
        "autoscaler will add a node that suits them has not been checked.",
        awaiting.Text()));
  }
}

}  // namespace stowage
