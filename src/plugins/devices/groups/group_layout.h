#pragma once

#include <string>
#include <vector>

#include "base/flat_map.h"
#include "plugins/devices/groups/device_info.h"
#include "plugins/devices/groups/group_tree.h"

namespace stowage {

// The group resources that a node advertises.
struct GroupLayout {
  struct Gpu {
    size_t leaf = 0;             // Its `cards`.
    std::vector<int32_t> links;  // The groups around it, widest first.
  };

  explicit GroupLayout(const NodeDeviceInfo& info);

  GroupTree tree;
  FlatMap<std::string, size_t> leaf_by_name;
  std::vector<int64_t> used_by_others;  // By leaf.
  std::vector<std::string> gpu_levels;  // The kinds of the groups around its GPUs, widest first.
  std::vector<Gpu> gpus;                // In order of name.
  std::vector<std::string> unscored;    // Resources that are left out because their scorer type is unknown.
  bool lists_cards = false;             // Even if they are all left out.
  uint64_t shape = 0;                   // Equal for nodes that differ only in their ids.
};

}  // namespace stowage
