#include "framework/bands.h"

namespace stowage {

void Bands::Reset(const NodeMask& nodes, double value) {
  if (bands_.empty()) bands_.emplace_back();
  bands_[0].nodes = nodes;
  bands_[0].value = value;
  used_ = nodes.Any() ? 1 : 0;
  per_node_ = false;
}

void Bands::SwitchToPerNode() {
  per_node_ = true;
  nodes_.Reset(bands_[0].nodes.capacity());
  values_.resize(nodes_.capacity());
  for (size_t i = 0; i < used_; ++i) {
    nodes_ |= bands_[i].nodes;
    for (const NodeId node : bands_[i].nodes) values_[node] = bands_[i].value;
  }
}

void Bands::Add(const NodeMask& nodes, double value) {
  if (!per_node_ && used_ > most_bands_) SwitchToPerNode();
  if (per_node_) {
    for (const NodeId node : nodes) values_[node] += value;
    return;
  }
  for (size_t i = 0, before = used_; i < before; ++i) {
    if (!bands_[i].nodes.Intersects(nodes)) continue;
    if (bands_[i].nodes.IsSubsetOf(nodes)) {
      bands_[i].value += value;
      continue;
    }
    if (used_ == bands_.size()) bands_.emplace_back();
    Band& inside = bands_[used_++];
    inside.nodes = bands_[i].nodes;
    inside.nodes &= nodes;
    inside.value = bands_[i].value + value;
    bands_[i].nodes -= nodes;
  }
}

Bands::Range Bands::range() const {
  Range range;
  const auto include = [&](double value) {
    range = {std::min(range.least, Round(value)), std::max(range.most, Round(value))};
  };
  if (per_node_) {
    for (const NodeId node : nodes_) include(values_[node]);
  } else {
    for (size_t i = 0; i < used_; ++i) include(bands_[i].value);
  }
  return range;
}

void Bands::AwardInProportion(ScoreSheet& sheet, bool reversed) const {
  const int64_t most = range().most;
  Award(sheet, [&](int64_t value) {
    const int64_t points = most == 0 ? 0 : kMaxScore * value / most;
    return reversed ? kMaxScore - points : points;
  });
}

}  // namespace stowage
