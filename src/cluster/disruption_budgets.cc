#include "cluster/disruption_budgets.h"

#include "base/text.h"

namespace stowage {

const std::vector<BudgetId>& DisruptionBudgets::Covering(const PodClass& pod) const {
  if (!index_) {
    index_.emplace();
    for (const auto& [key, id] : ids_) {
      const PodDisruptionBudget& budget = entries_[id].budget;
      index_->Add({budget.selector, {budget.meta.ns}}, id);
    }
  }
  if (Index(pod.id) >= covers_.size()) covers_.resize(Index(pod.id) + 1);
  Cover& cover = covers_[pod.id];
  if (std::exchange(cover.serial, pod.serial) == pod.serial) return cover.budgets;
  cover.budgets.clear();
  index_->ForEachInNamespace(pod.ns, pod.labels, [&](BudgetId id) {
    const PodDisruptionBudget& budget = entries_[id].budget;
    if (budget.meta.ns == pod.ns && budget.selector.Matches(pod.labels)) cover.budgets.push_back(id);
  });
  return cover.budgets;
}

std::vector<BudgetId> DisruptionBudgets::ChargedFor(const PodClass& pod, std::string_view pod_name) const {
  if (empty()) return {};
  std::vector<BudgetId> charged = Covering(pod);
  std::erase_if(charged, [&](BudgetId id) { return Contains(entries_[id].budget.disrupted_pods, pod_name); });
  return charged;
}

void DisruptionBudgets::Set(const PodDisruptionBudget& budget) {
  const auto [known, is_new] = ids_.try_emplace(budget.meta.Key());
  if (is_new) {
    known->second = id_pool_.Take();
    entries_.resize(id_pool_.end());
  }
  Entry& entry = entries_[known->second];
  if (is_new || entry.budget.selector != budget.selector) ForgetCovers();
  if (entry.budget.disrupted_pods != budget.disrupted_pods) ++epoch_;
  entry = {budget, budget.disruptions_allowed.value_or(0)};
}

void DisruptionBudgets::Erase(std::string_view key) {
  const auto known = ids_.find(key);
  if (known == ids_.end()) return;
  entries_[known->second] = {};
  id_pool_.Release(known->second);
  ids_.erase(known);
  ForgetCovers();
}

void DisruptionBudgets::ForgetCovers() {
  ++epoch_;
  index_.reset();
  covers_.clear();
}

}  // namespace stowage
