#pragma once

#include <optional>
#include <vector>

#include "base/id_pool.h"
#include "base/text.h"
#include "cluster/pod_class.h"
#include "cluster/selector_index.h"
#include "model/workload.h"

namespace stowage {

// The disruption budgets, and what each still allows.
class DisruptionBudgets {
 public:
  const PodDisruptionBudget& operator[](BudgetId id) const { return budgets_[id]; }
  // Negative once it has been broken.
  int32_t Allowed(BudgetId id) const { return states_[id].allowed; }
  // Whether its status has counted this pod's disruption already.
  bool HasCounted(BudgetId id, std::string_view pod_name) const {
    return states_[id].lists_pods && Contains(budgets_[id].disrupted_pods, pod_name);
  }
  const FlatMap<std::string, BudgetId>& ids() const { return ids_; }
  bool empty() const { return ids_.empty(); }
  // Rises when the answers of Covering or ChargedFor may change.
  uint64_t epoch() const { return epoch_; }

  // The budgets that select these pods. Valid until the next call.
  const std::vector<BudgetId>& Covering(const PodClass& pod) const;
  // Those of them that have not counted this pod's disruption already.
  std::vector<BudgetId> ChargedFor(const PodClass& pod, std::string_view pod_name) const;

  void Charge(BudgetId id, int32_t disruptions) { states_[id].allowed -= disruptions; }
  // The budget's status replaces what was charged to it.
  void Set(const PodDisruptionBudget& budget);
  void Erase(std::string_view key);

 private:
  // Apart from the budgets, since preemption reads all of them.
  struct State {
    int32_t allowed = 0;
    bool lists_pods = false;
  };
  struct Cover {
    uint64_t serial = 0;
    std::vector<BudgetId> budgets;
  };

  void ForgetCovers();

  IdVector<BudgetId, PodDisruptionBudget> budgets_;
  IdVector<BudgetId, State> states_;
  FlatMap<std::string, BudgetId> ids_;
  IdPool<BudgetId> id_pool_;
  uint64_t epoch_ = 0;

  mutable std::optional<SelectorIndex<BudgetId>> index_;
  mutable IdVector<ClassId, Cover> covers_;
};

}  // namespace stowage
