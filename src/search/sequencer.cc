#include "search/sequencer.h"

#include <algorithm>

namespace stowage::search {
namespace {

template <class T>
void EraseAt(std::vector<T>& list, size_t position) {
  list[position] = list.back();
  list.pop_back();
}

}  // namespace

Sequencer::Sequencer(const Problem& problem, Random& random)
    : now_(problem),
      random_(random),
      leaving_(problem.shapes.size()),
      arriving_(problem.shapes.size()),
      expected_(problem.nodes.size()) {}

void Sequencer::Start(const Packing& target) {
  now_.Undo();
  steps_.clear();
  shapes_.clear();
  for (std::vector<ShapeId>& shapes : expected_) shapes.clear();
  for (size_t i = 0; i < arriving_.size(); ++i) {
    const auto shape = IdAt<ShapeId>(i);
    if (target.Arrivals(shape).empty()) continue;
    shapes_.push_back(shape);
    random_.Shuffle(arriving_[shape] = target.Arrivals(shape));
    random_.Shuffle(leaving_[shape] = target.Vacancies(shape));
    if (now_.shape(shape).is_pending) continue;
    for (const NodeId node : arriving_[shape]) expected_[node].push_back(shape);
  }
  random_.Shuffle(shapes_);
  blocked_.Reset(expected_.size());
  for (size_t i = 0; i < expected_.size(); ++i) blocked_.Set(IdAt<NodeId>(i), IsBlocked(IdAt<NodeId>(i)));
}

bool Sequencer::IsBlocked(NodeId node) const {
  Amounts free = now_.Free(node);
  for (const ShapeId shape : expected_[node]) {
    if (now_.ClashesOnEntry(shape, node) > 0) return true;
    free -= now_.shape(shape).need;
  }
  return free.IsShort();
}

void Sequencer::Make(const Step& step, size_t arrival) {
  EraseAt(arriving_[step.shape], arrival);
  now_.Make(step);
  steps_.push_back(step);
}

bool Sequencer::MoveOne(ShapeId shape, size_t leaver, Care care) {
  const NodeId from = leaving_[shape][leaver];
  if (care != Care::kAny && !blocked_.Has(from)) return false;
  for (size_t arrival = arriving_[shape].size(); arrival-- > 0;) {
    const Step step{shape, from, arriving_[shape][arrival]};
    if ((care == Care::kUnblockSafely && blocked_.Has(step.to)) || !now_.Fits(step)) continue;
    Make(step, arrival);
    EraseAt(leaving_[shape], leaver);
    std::vector<ShapeId>& expected = expected_[step.to];
    EraseAt(expected, static_cast<size_t>(std::ranges::find(expected, shape) - expected.begin()));
    if (blocked_.Has(from)) blocked_.Set(from, IsBlocked(from));
    return true;
  }
  return false;
}

bool Sequencer::MovePods(Care care) {
  // While a node is blocked, a careless move may take the room that would have freed it, so few are made at a time.
  const size_t most = care == Care::kUnblockSafely || blocked_.None() ? SIZE_MAX : 1 + blocked_.Count() / 16;
  size_t made = 0;
  for (const ShapeId shape : shapes_) {
    for (size_t leaver = leaving_[shape].size(); leaver-- > 0 && made < most;)
      made += MoveOne(shape, leaver, care) ? 1 : 0;
  }
  return made > 0;
}

bool Sequencer::PlacePending() {
  const size_t before = steps_.size();
  for (const ShapeId shape : shapes_) {
    for (size_t arrival = arriving_[shape].size(); arrival-- > 0;) {
      if (const Step step{shape, kNowhere, arriving_[shape][arrival]}; now_.Fits(step)) Make(step, arrival);
    }
  }
  return steps_.size() > before;
}

bool Sequencer::Order(const Packing& target) {
  Start(target);
  while (std::ssize(steps_) < target.moves()) {
    if (!MovePods(Care::kUnblockSafely) && !MovePods(Care::kUnblock) && !MovePods(Care::kAny)) return false;
  }
  // One placement can even out a spread for the next.
  while (PlacePending()) {
  }
  return std::ranges::all_of(shapes_, [&](ShapeId shape) { return arriving_[shape].empty(); });
}

std::vector<Step> Sequencer::Stuck() const {
  std::vector<Step> stuck;
  for (const ShapeId shape : shapes_) {
    for (const NodeId node : arriving_[shape]) stuck.push_back({shape, kNowhere, node});
  }
  return stuck;
}

}  // namespace stowage::search
