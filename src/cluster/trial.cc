#include "cluster/trial.h"

#include <iterator>

namespace stowage {

Trial::~Trial() {
  Rollback();
  cluster_.open_trial_ = outer_;
}

void Trial::Place(PodId pod, NodeId node, AllocationPtr allocation) {
  undo_log_.push_back({.kind = UndoRecord::Kind::kPlaced, .pod = pod});
  cluster_.Place(pod, node, std::move(allocation));
}

void Trial::Unplace(PodId pod) {
  undo_log_.push_back({.kind = UndoRecord::Kind::kUnplaced,
                       .pod = pod,
                       .node = cluster_.NodeOf(pod),
                       .allocation = cluster_.AllocationOf(pod)});
  cluster_.Unplace(pod);
}

void Trial::Evict(PodId pod) {
  Unplace(pod);
  for (const BudgetId budget : cluster_.budgets().ChargedFor(cluster_.ClassOf(pod), cluster_.pod(pod).meta.name)) {
    ChargeBudget(budget, 1);
  }
}

void Trial::ChargeBudget(BudgetId budget, int32_t disruptions) {
  undo_log_.push_back({.kind = UndoRecord::Kind::kCharged, .budget = budget, .disruptions = disruptions});
  cluster_.ChargeBudget(budget, disruptions);
}

void Trial::Nominate(PodId pod, std::optional<NodeId> node) {
  undo_log_.push_back({.kind = UndoRecord::Kind::kNominated, .pod = pod, .node = cluster_.NominationOf(pod)});
  cluster_.Nominate(pod, node);
}

PodId Trial::AddPod(Pod pod) {
  undo_log_.push_back({.kind = UndoRecord::Kind::kAddedPod, .pod = cluster_.AddUnlistedPod(std::move(pod))});
  return undo_log_.back().pod;
}

NodeId Trial::SetNode(Node node) {
  if (const std::optional<NodeId> known = cluster_.nodes().Find(node.meta.name)) {
    undo_log_.push_back({.kind = UndoRecord::Kind::kReplacedObject, .object = cluster_.nodes()[*known]});
    return cluster_.SetNode(std::move(node));
  }
  undo_log_.push_back({.kind = UndoRecord::Kind::kAddedNode, .node = cluster_.SetNode(std::move(node))});
  return *undo_log_.back().node;
}

void Trial::RecordObject(const Object& before) {
  STOWAGE_ASSERT(!before.Is<Node>() && !before.Is<Pod>());
  // Setting a budget again forgets what was charged to it.
  if (const auto* budget = before.As<PodDisruptionBudget>()) {
    const BudgetId id = cluster_.budgets().ids().at(budget->meta.Key());
    ChargeBudget(id, cluster_.budgets().Allowed(id) - budget->disruptions_allowed.value_or(0));
  }
  undo_log_.push_back({.kind = UndoRecord::Kind::kReplacedObject, .object = before});
}

void Trial::SetObject(Object object) {
  if (const Object* before = cluster_.objects().FindLike(object)) {
    RecordObject(*before);
  } else {
    undo_log_.push_back({.kind = UndoRecord::Kind::kAddedObject, .object = object});
  }
  cluster_.Apply(std::move(object));
}

void Trial::EraseObject(const Object& object) {
  if (const Object* before = cluster_.objects().FindLike(object)) RecordObject(*before);
  cluster_.Erase(object);
}

void Trial::Commit() {
  STOWAGE_ASSERT(cluster_.open_trial_ == this);
  if (outer_) std::move(undo_log_.begin(), undo_log_.end(), std::back_inserter(outer_->undo_log_));
  undo_log_.clear();
}

void Trial::Rollback() {
  STOWAGE_ASSERT(cluster_.open_trial_ == this);
  for (; !undo_log_.empty(); undo_log_.pop_back()) {
    UndoRecord& record = undo_log_.back();
    switch (record.kind) {
      case UndoRecord::Kind::kPlaced: cluster_.Unplace(record.pod); break;
      case UndoRecord::Kind::kUnplaced: cluster_.Place(record.pod, *record.node, std::move(record.allocation)); break;
      case UndoRecord::Kind::kCharged: cluster_.ChargeBudget(record.budget, -record.disruptions); break;
      case UndoRecord::Kind::kNominated: cluster_.Nominate(record.pod, record.node); break;
      case UndoRecord::Kind::kAddedPod: cluster_.RemovePod(record.pod); break;
      case UndoRecord::Kind::kAddedObject: cluster_.Erase(*record.object); break;
      case UndoRecord::Kind::kReplacedObject: cluster_.Apply(std::move(*record.object)); break;
      case UndoRecord::Kind::kAddedNode: cluster_.RemoveNode(*record.node); break;
    }
  }
}

}  // namespace stowage
