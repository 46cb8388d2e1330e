#include "search/packing.h"

#include <algorithm>

namespace stowage::search {
namespace {

bool ShareAny(const std::vector<uint32_t>& a, const std::vector<uint32_t>& b) {
  for (size_t i = 0, j = 0; i < a.size() && j < b.size(); ++(a[i] < b[j] ? i : j)) {
    if (a[i] == b[j]) return true;
  }
  return false;
}

void RemoveOne(std::vector<NodeId>& nodes, NodeId node) {
  *std::find(nodes.rbegin(), nodes.rend(), node) = nodes.back();
  nodes.pop_back();
}

}  // namespace

Packing::Packing(const Problem& problem)
    : problem_(&problem),
      nodes_(problem.nodes.size()),
      arrivals_(problem.shapes.size()),
      vacancies_(problem.shapes.size()),
      open_(problem.nodes.size()) {
  for (const Spread& spread : problem.spreads) spread_counts_.push_back(spread.fixed);
  for (const Problem::Node& given : problem.nodes) {
    const auto node = IdAt<NodeId>(free_.size());
    free_.push_back(given.room);
    open_.Add(node);
    for (const auto& [id, count] : given.movable) {
      nodes_[node].slots.push_back({id, count, count});
      free_[node] -= shape(id).need * static_cast<float>(count);
      for (const uint32_t spread : shape(id).counts_toward) {
        const int8_t domain = problem.topologies[problem.spreads[spread].topology][node];
        if (domain != Spread::kNoDomain) spread_counts_[spread][domain] += count;
      }
    }
    STOWAGE_ASSERT(!free_[node].IsShort());
  }
}

bool Packing::Clash(ShapeId a, ShapeId b) const {
  return ShareAny(shape(a).repels, shape(b).marks) || ShareAny(shape(b).repels, shape(a).marks);
}

int32_t Packing::CountClashes(ShapeId id, NodeId node, int32_t itself) const {
  const Shape& own = shape(id);
  if (!own.MayClash()) return 0;
  int32_t clashes = 0;
  for (const Slot& slot : nodes_[node].slots) {
    const int32_t others = slot.count - (slot.shape == id ? itself : 0);
    if (others == 0) continue;
    if (Clash(id, slot.shape)) clashes += others;
    if (slot.shape == id && own.most_per_node > 0 && others >= own.most_per_node) ++clashes;
  }
  return clashes;
}

bool Packing::Permits(const Step& step) const {
  if (!open_.Has(step.to)) return false;
  if (!problem_->AllowedFor(step.shape).Has(step.to)) {
    // A pod that could not enter its node again may still stay there.
    const Slot slot = SlotOf(step.shape, step.to);
    if (slot.count >= slot.start) return false;
  }
  return KeepsSpread(step);
}

bool Packing::KeepsSpread(const Step& step) const {
  const Shape& own = shape(step.shape);
  for (const uint32_t index : own.obeys) {
    const Spread& spread = problem_->spreads[index];
    const IdVector<NodeId, int8_t>& domain_of = problem_->topologies[spread.topology];
    const std::vector<int32_t>& counts = spread_counts_[index];
    const int8_t to = domain_of[step.to];
    if (to == Spread::kNoDomain) continue;
    const bool counts_itself = std::ranges::binary_search(own.counts_toward, index);
    const int8_t from = counts_itself && step.from != kNowhere ? domain_of[step.from] : Spread::kNoDomain;
    int32_t least = std::ranges::min(counts);
    if (from != Spread::kNoDomain) least = std::min(least, counts[from] - 1);
    const int32_t after = counts[to] + (counts_itself && from != to ? 1 : 0);
    if (after - (spread.lacks_domains ? 0 : least) > spread.max_skew) return false;
  }
  return true;
}

void Packing::Count(ShapeId id, NodeId node, int32_t delta) {
  if (node == kNowhere) return;
  const Shape& own = shape(id);
  NodeState& state = nodes_[node];
  state.clashes += delta * CountClashes(id, node, delta < 0 ? 1 : 0);
  auto slot = std::ranges::find(state.slots, id, &Slot::shape);
  if (slot == state.slots.end()) slot = state.slots.insert(slot, {id});

  if (std::min(slot->count, slot->count + delta) >= slot->start) {
    delta > 0 ? arrivals_[id].push_back(node) : RemoveOne(arrivals_[id], node);
    if (!own.is_pending) moves_ += delta;
  } else {
    delta < 0 ? vacancies_[id].push_back(node) : RemoveOne(vacancies_[id], node);
  }
  slot->count += delta;
  STOWAGE_ASSERT(slot->count >= 0);
  if (slot->count == 0 && slot->start == 0) {
    *slot = state.slots.back();
    state.slots.pop_back();
  }

  free_[node] -= own.need * static_cast<float>(delta);
  for (const uint32_t spread : own.counts_toward) {
    const int8_t domain = problem_->topologies[problem_->spreads[spread].topology][node];
    if (domain != Spread::kNoDomain) spread_counts_[spread][domain] += delta;
  }
  UpdateOverfull(node);
}

void Packing::UpdateOverfull(NodeId node) {
  NodeState& state = nodes_[node];
  const bool is_overfull = state.clashes > 0 || free_[node].IsShort();
  if (is_overfull == (state.position != kNotListed)) return;
  if (is_overfull) {
    state.position = static_cast<uint32_t>(overfull_.size());
    return overfull_.push_back(node);
  }
  nodes_[overfull_.back()].position = state.position;
  overfull_[state.position] = overfull_.back();
  overfull_.pop_back();
  state.position = kNotListed;
}

void Packing::Make(const Step& step) {
  Count(step.shape, step.from, -1);
  Count(step.shape, step.to, 1);
  log_.push_back({step});
}

void Packing::SetOpen(NodeId node, bool is_open) {
  if (open_.Has(node) == is_open) return;
  open_.Set(node, is_open);
  log_.push_back({.step = {.to = node}, .toggles_node = true});
}

void Packing::Undo() {
  for (; !log_.empty(); log_.pop_back()) {
    const auto& [step, toggles_node] = log_.back();
    if (toggles_node) {
      open_.Set(step.to, !open_.Has(step.to));
    } else {
      Count(step.shape, step.to, -1);
      Count(step.shape, step.from, 1);
    }
  }
}

}  // namespace stowage::search
