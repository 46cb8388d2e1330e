#include "cluster/disruption_budgets.h"

#include "base/text.h"

namespace stowage {

const std::vector<BudgetId>& DisruptionBudgets::Covering(const PodClass& pod) const {
  if (!index_) {
    index_.emplace();
    for (const auto& [key, id] : ids_) {
      const PodDisruptionBudget& budget = budgets_[id];
      index_->Add({budget.selector, {budget.meta.ns}}, id);
    }
  }
  if (Index(pod.id) >= covers_.size()) covers_.resize(Index(pod.id) + 1);
  Cover& cover = covers_[pod.id];
  if (std::exchange(cover.serial, pod.serial) == pod.serial) return cover.budgets;
  cover.budgets.clear();
  index_->ForEachInNamespace(pod.ns, pod.labels, [&](BudgetId id) {
    const PodDisruptionBudget& budget = budgets_[id];
    if (budget.meta.ns == pod.ns && budget.selector.Matches(pod.labels)) cover.budgets.push_back(id);
  });
  return cover.budgets;
}

std::vector<BudgetId> DisruptionBudgets::ChargedFor(const PodClass& pod, std::string_view pod_name) const {
  if (empty()) return {};
  std::vector<BudgetId> charged = Covering(pod);
  std::erase_if(charged, [&](BudgetId id) { return HasCounted(id, pod_name); });
  return charged;
}

void DisruptionBudgets::Set(const PodDisruptionBudget& budget) {
  const auto [known, is_new] = ids_.try_emplace(budget.meta.Key());
  if (is_new) {
    known->second = id_pool_.Take();
    budgets_.resize(id_pool_.end());
    states_.resize(id_pool_.end());
  }
  PodDisruptionBudget& stored = budgets_[known->second];
  if (is_new || stored.selector != budget.selector) ForgetCovers();
  if (stored.disrupted_pods != budget.disrupted_pods) ++epoch_;
  stored = budget;
  states_[known->second] = {budget.disruptions_allowed.value_or(0), !budget.disrupted_pods.empty()};
}

void DisruptionBudgets::Erase(std::string_view key) {
  const auto known = ids_.find(key);
  if (known == ids_.end()) return;
  budgets_[known->second] = {};
  states_[known->second] = {};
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
