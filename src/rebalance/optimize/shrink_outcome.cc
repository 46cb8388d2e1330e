// What ShrinkSearcher says of its best plan.

#include <algorithm>

#include "base/text.h"
#include "rebalance/optimize/pools.h"
#include "rebalance/optimize/shrink_searcher.h"

namespace stowage {

void ShrinkSearcher::SetConditions() {
  const auto freed = std::make_shared<const std::vector<std::string>>(NamesOfNodes(cluster_, shrink_.closed()));
  FlatMap<std::string, std::shared_ptr<std::vector<std::string>>> leaving;
  for (PlannedMove& planned : AttemptedMoves()) {
    auto& pods = leaving[planned.move.from];
    if (!pods) pods = std::make_shared<std::vector<std::string>>();
    pods->push_back(planned.move.pod);
    planned.move.conditions.leaving_pods = pods;
    planned.move.conditions.closed_nodes = freed;
  }
}

ShrinkOutcome ShrinkSearcher::Outcome() const {
  const auto cost_of = [](int64_t value) { return static_cast<double>(value) / kValueOfUnitCost; };
  const NodeMask& freed = shrink_.closed();
  const PassProgress& progress = goal_.pass().progress();
  const int64_t value = ValueOf(freed);
  ShrinkOutcome outcome{.saving = cost_of(value),
                        .bound = cost_of(std::max(value, *bound_)),
                        .is_priced = is_priced_,
                        .end = HowItEnded(value >= *bound_)};

  const auto why_stays = [&](NodeId node) -> std::string {
    if (const std::string* why = FindOrNull(held_, node)) return *why;
    if (std::optional<std::string> why = rules_.WhyTooMany(freed, node)) return std::move(*why);
    if (!progress.To(node).empty()) return "it takes pods from other nodes";
    if (const std::string* why = FindOrNull(refused_, node)) return *why;
    return "the search found no room for its pods on the nodes that stay";
  };
  for (const NodeId id : cluster_.nodes().all()) {
    const Node& node = cluster_.nodes()[id];
    (freed.Has(id) ? outcome.freed : outcome.staying)
        .push_back({node.meta.name, std::string(PoolOf(node, args_.pool_label)), CostOf(node, args_.prices),
                    std::ssize(progress.From(id)), freed.Has(id) ? "" : why_stays(id)});
  }
  for (auto* rows : {&outcome.freed, &outcome.staying})
    std::ranges::sort(*rows, {}, [](const ShrinkOutcome::Row& row) { return std::tie(row.pool, row.node); });
  return outcome;
}

}  // namespace stowage
