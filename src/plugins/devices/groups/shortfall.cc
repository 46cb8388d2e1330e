#include "plugins/devices/groups/shortfall.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "plugins/devices/groups/group_name.h"
#include "plugins/devices/groups/translation.h"

namespace stowage {
namespace {

// "gpugrp0/gpu/cards"
std::string KindsAndLeafOf(const GroupTree::Leaf& leaf) {
  const GroupName name = *GroupName::Parse(leaf.name);
  std::string type;
  for (const GroupName::Step& step : name.steps) type += step.kind + "/";
  return type + name.leaf;
}

// Why the requests of one type do not fit even with their groups left aside. Empty if they do.
std::string LeafShortfall(const GroupTree::Leaf& wanted, const GroupTree& request, const GroupTree& node,
                          std::span<const int64_t> used) {
  __int128_t free = 0;
  bool offered = false;
  bool fits_one = false;
  bool is_mask = false;
  for (const GroupTree::Leaf& leaf : node.leaves) {
    if (leaf.type != wanted.type || !(wanted.pin.empty() || wanted.pin == leaf.name)) continue;
    const DeviceScorer scorer = wanted.scorer.value_or(*leaf.scorer);
    const int64_t taken = used[node.IndexOf(leaf)];
    offered = true;
    is_mask = is_mask || scorer == DeviceScorer::kEnum;
    fits_one = fits_one || ScoreDevice(scorer, leaf.amount, {.on_node = taken}, {&wanted.amount, 1}).found;
    free += std::max<int64_t>(0, leaf.amount - taken);
  }
  const std::string type = wanted.pin.empty() ? KindsAndLeafOf(wanted) : wanted.pin;
  if (!offered) return "has no " + type;
  if (!wanted.pin.empty()) return fits_one ? "" : fmt::format("{}, which its allocatefrom names, is taken", type);
  if (is_mask) return fits_one ? "" : fmt::format("no {} shares a bit with {}", type, wanted.amount);
  __int128_t asked = 0;
  for (const GroupTree::Leaf& leaf : request.leaves) asked += leaf.type == wanted.type ? leaf.amount : 0;
  if (free < asked) return fmt::format("{} {} short (asks {}, {} free)", asked - free, type, asked, free);
  return fits_one ? "" : fmt::format("{} {} is free here, but no one device has {}", free, type, wanted.amount);
}

}  // namespace

std::string GroupShortfall(const GroupRequest& request, const GroupLayout& layout, std::span<const int64_t> used) {
  if (!CountsAreWithinReach(request, layout)) {
    return fmt::format("has only {} in its device groups", Counted(layout.gpus.size(), "GPU"));
  }
  const Translation translation(request, layout.gpu_levels, std::vector<GpuTies>(request.members.size()));
  for (const RequestTree& phase : translation.phases) {
    for (const GroupTree::Leaf& wanted : phase.tree.leaves) {
      std::string shortfall = LeafShortfall(wanted, phase.tree, layout.tree, used);
      if (!shortfall.empty()) return shortfall;
    }
  }
  return "has enough devices free, but not together in the groups that the pod asks for";
}

}  // namespace stowage
