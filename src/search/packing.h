#pragma once

#include <span>
#include <vector>

#include "search/problem.h"

namespace stowage::search {

// Where the pods end up, in no order of moves. Replicas are only counted: the moves are the counts above those at the
// start, so a pod that is shifted twice moves once, and one that takes a fellow replica's place not at all.
//
// A node may be overfull for a while: short of a resource, or holding pods that clash.
class Packing {
 public:
  struct Slot {
    ShapeId shape{};
    int32_t count = 0;
    int32_t start = 0;
  };

  // The cluster as it is. The problem must outlive it.
  explicit Packing(const Problem& problem);

  const Problem& problem() const { return *problem_; }
  const Shape& shape(ShapeId id) const { return problem_->shapes[id]; }
  int32_t moves() const { return moves_; }
  // The nodes that stay.
  const NodeMask& open() const { return open_; }
  const std::vector<NodeId>& overfull() const { return overfull_; }

  const Amounts& Free(NodeId node) const { return free_[node]; }
  // Beyond those that it had at the start.
  int32_t Clashes(NodeId node) const { return nodes_[node].clashes; }
  // Some have a count of 0. Any change to the node voids the span.
  std::span<const Slot> SlotsOn(NodeId node) const { return nodes_[node].slots; }
  Slot SlotOf(ShapeId shape, NodeId node) const {
    for (const Slot& slot : nodes_[node].slots) {
      if (slot.shape == shape) return slot;
    }
    return {shape};
  }
  // A node for each pod that it has more, and fewer, than at the start.
  const std::vector<NodeId>& Arrivals(ShapeId shape) const { return arrivals_[shape]; }
  const std::vector<NodeId>& Vacancies(ShapeId shape) const { return vacancies_[shape]; }

  // How many pods on the node one more of this shape would clash with.
  int32_t ClashesOnEntry(ShapeId shape, NodeId node) const { return CountClashes(shape, node, 0); }
  // The same for one that is there.
  int32_t ClashesOfResident(ShapeId shape, NodeId node) const { return CountClashes(shape, node, 1); }
  bool Clash(ShapeId a, ShapeId b) const;
  // Whether the step obeys the rules that the search never bends: all but room and clashes.
  bool Permits(const Step& step) const;
  // Whether it obeys them all.
  bool Fits(const Step& step) const {
    return !(free_[step.to] - shape(step.shape).need).IsShort() && ClashesOnEntry(step.shape, step.to) == 0 &&
           Permits(step);
  }

  // Either end may be kNowhere.
  void Make(const Step& step);
  void SetOpen(NodeId node, bool is_open);

  // Undo takes back the changes since the last Keep.
  void Keep() { log_.clear(); }
  void Undo();

 private:
  static constexpr uint32_t kNotListed = UINT32_MAX;

  struct NodeState {
    std::vector<Slot> slots;
    int32_t clashes = 0;
    uint32_t position = kNotListed;  // In `overfull_`.
  };
  struct Change {
    Step step;
    bool toggles_node = false;  // Then only `step.to` counts.
  };

  int32_t CountClashes(ShapeId shape, NodeId node, int32_t itself) const;
  bool KeepsSpread(const Step& step) const;
  void Count(ShapeId shape, NodeId node, int32_t delta);
  void UpdateOverfull(NodeId node);

  const Problem* problem_;
  IdVector<NodeId, Amounts> free_;
  IdVector<NodeId, NodeState> nodes_;
  IdVector<ShapeId, std::vector<NodeId>> arrivals_;
  IdVector<ShapeId, std::vector<NodeId>> vacancies_;
  std::vector<std::vector<int32_t>> spread_counts_;
  NodeMask open_;
  std::vector<NodeId> overfull_;
  int32_t moves_ = 0;
  std::vector<Change> log_;
};

}  // namespace stowage::search
