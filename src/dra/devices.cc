#include "dra/devices.h"

#include <algorithm>

namespace stowage::dra {

std::optional<Quantity> Capacity::ShareFor(std::optional<Quantity> asked) const {
  if (!asked) return default_request.value_or(value);
  if (!valid_values.empty()) {
    const auto next = std::ranges::lower_bound(valid_values, *asked);
    return next == valid_values.end() ? std::nullopt : std::optional(*next);
  }
  if (!min) return asked;
  __int128_t above = std::max<__int128_t>(0, asked->nanos() - min->nanos());
  if (step > Quantity()) above = (above + step->nanos() - 1) / step->nanos() * step->nanos();
  const Quantity share = Quantity::FromNanos(min->nanos() + above);
  return max && share > *max ? std::nullopt : std::optional(share);
}

bool Reach::Includes(const ObjectMeta& node) const {
  if (!node_name.empty()) return node_name == node.name;
  return selector ? MatchesAny(*selector, node) : all_nodes;
}

std::optional<ResourceSlice> ResourceSlice::CopyFor(const Node& model, const Node& copy) const {
  if (reach.node_name != model.meta.name) return std::nullopt;
  ResourceSlice made = *this;
  made.meta = {.name = copy.meta.name + "-" + meta.name};
  made.reach.node_name = copy.meta.name;
  made.pool = pool == model.meta.name ? copy.meta.name : copy.meta.name + "-" + pool;
  return made;
}

}  // namespace stowage::dra
