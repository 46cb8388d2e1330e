#include "cluster/trial.h"

#include <iterator>

namespace stowage {

Trial::~Trial() {
  Undo();
  cluster_.open_trial_ = outer_;
}

void Trial::Place(PodId pod, NodeId node, GrantPtr grant) {
  steps_.push_back({.kind = Step::Kind::kPlaced, .pod = pod});
  cluster_.Place(pod, node, std::move(grant));
}

void Trial::Unplace(PodId pod) {
  steps_.push_back(
      {.kind = Step::Kind::kUnplaced, .pod = pod, .node = cluster_.NodeOf(pod), .grant = cluster_.GrantOf(pod)});
  cluster_.Unplace(pod);
}

void Trial::Evict(PodId pod) {
  Unplace(pod);
  for (const BudgetId budget : cluster_.budgets().ChargedFor(cluster_.ClassOf(pod), cluster_.pod(pod).meta.name)) {
    ChargeBudget(budget, 1);
  }
}

void Trial::ChargeBudget(BudgetId budget, int32_t disruptions) {
  steps_.push_back({.kind = Step::Kind::kCharged, .budget = budget, .disruptions = disruptions});
  cluster_.ChargeBudget(budget, disruptions);
}

void Trial::Nominate(PodId pod, std::optional<NodeId> node) {
  steps_.push_back({.kind = Step::Kind::kNominated, .pod = pod, .node = cluster_.NominationOf(pod)});
  cluster_.Nominate(pod, node);
}

PodId Trial::AddPod(Pod pod) {
  steps_.push_back({.kind = Step::Kind::kAddedPod, .pod = cluster_.AddUnlistedPod(std::move(pod))});
  return steps_.back().pod;
}

void Trial::AddObject(Object object) {
  steps_.push_back({.kind = Step::Kind::kAddedObject, .object = std::make_unique<const Object>(object)});
  cluster_.Apply(std::move(object));
}

NodeId Trial::AddNode(Node node) {
  steps_.push_back({.kind = Step::Kind::kAddedNode, .node = cluster_.SetNode(std::move(node))});
  return *steps_.back().node;
}

void Trial::Keep() {
  if (outer_) std::move(steps_.begin(), steps_.end(), std::back_inserter(outer_->steps_));
  steps_.clear();
}

void Trial::Undo() {
  for (; !steps_.empty(); steps_.pop_back()) {
    Step& step = steps_.back();
    switch (step.kind) {
      case Step::Kind::kPlaced: cluster_.Unplace(step.pod); break;
      case Step::Kind::kUnplaced: cluster_.Place(step.pod, *step.node, std::move(step.grant)); break;
      case Step::Kind::kCharged: cluster_.ChargeBudget(step.budget, -step.disruptions); break;
      case Step::Kind::kNominated: cluster_.Nominate(step.pod, step.node); break;
      case Step::Kind::kAddedPod: cluster_.RemovePod(step.pod); break;
      case Step::Kind::kAddedObject: cluster_.Erase(*step.object); break;
      case Step::Kind::kAddedNode: cluster_.RemoveNode(*step.node); break;
    }
  }
}

}  // namespace stowage
