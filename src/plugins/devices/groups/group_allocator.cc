#include "plugins/devices/groups/group_allocator.h"

#include <algorithm>
#include <map>

namespace stowage {
namespace {

// Adds up what one pod holds of a node's leaves. The containers that run together must come before the others.
class Holdings {
 public:
  Holdings(const GroupTree& node, std::span<const int64_t> used) : node_(node) {
    use_.reserve(used.size());
    for (const int64_t amount : used) use_.push_back({.on_node = amount});
  }

  void Add(size_t leaf, int64_t amount, std::optional<DeviceScorer> scorer, bool alone) {
    const DeviceScorer judge = scorer.value_or(*node_.leaves[leaf].scorer);
    if (alone) return alone_[{leaf, judge}].push_back(amount);
    Charge(leaf, judge, {&amount, 1}, false);
  }
  // Call it after each container that runs alone.
  void EndContainer() {
    for (const auto& [key, amounts] : std::exchange(alone_, {})) Charge(key.first, key.second, amounts, true);
  }
  std::vector<DeviceUse> Take() { return std::move(use_); }

 private:
  void Charge(size_t leaf, DeviceScorer judge, std::span<const int64_t> amounts, bool init) {
    const GroupTree::Leaf& offered = node_.leaves[leaf];
    if (judge == DeviceScorer::kEnum && offered.scorer != judge) return;  // It only looks at an amount.
    use_[leaf] = ScoreDevice(judge, offered.amount, use_[leaf], amounts, init).use;
  }

  const GroupTree& node_;
  std::vector<DeviceUse> use_;
  std::map<std::pair<size_t, DeviceScorer>, std::vector<int64_t>> alone_;
};

double MeanFullness(const GroupTree& node, std::span<const DeviceUse> use) {
  double sum = 0;
  for (const GroupTree::Leaf& leaf : node.leaves) {
    sum += std::min(1.0, ScoreDevice(*leaf.scorer, leaf.amount, use[node.IndexOf(leaf)], {}).score);
  }
  return use.empty() ? 0 : sum / static_cast<double>(use.size());
}

uint64_t TranslationKey(const GroupLayout& layout, std::span<const GpuTies> ties) {
  uint64_t key = 0;
  for (const std::string& level : layout.gpu_levels) key = MixHash(key, HashText(level));
  for (const GpuTies& container : ties) {
    key = MixHash(key, container.size());
    for (const std::vector<int32_t>& gpu : container) {
      for (const int32_t placeholder : gpu) key = MixHash(key, placeholder);
    }
  }
  return key;
}

}  // namespace

GroupAllocation GroupAllocator::Allocate(const GroupLayout& layout, std::span<const int64_t> used) {
  if (!CountsAreWithinReach(request_, layout)) return {};
  const std::vector<GpuTies> ties = ClosestTies(request_, layout, used);
  GroupAllocation closest = AllocateTied(layout, used, ties);
  if (closest.fit == GroupFit::kFits || std::ranges::all_of(ties, &GpuTies::empty)) return closest;
  // The pod's other requests may need some of the closest cards.
  return AllocateTied(layout, used, std::vector<GpuTies>(ties.size()));
}

GroupAllocation GroupAllocator::AllocateTied(const GroupLayout& layout, std::span<const int64_t> used,
                                             std::span<const GpuTies> ties) {
  constexpr size_t kMostTranslations = 64;
  if (translations_.size() >= kMostTranslations) translations_.clear();
  std::shared_ptr<const Translation>& translation = translations_[TranslationKey(layout, ties)];
  if (!translation) translation = std::make_shared<const Translation>(request_, layout.gpu_levels, ties);

  GroupAllocation allocation{.fit = GroupFit::kFits, .translation = translation};
  Holdings holdings(layout.tree, used);
  std::vector<bool> held(used.size());
  for (const RequestTree& phase : translation->phases) {
    GroupMapping mapping = SearchGroups(phase, layout.tree, used, held);
    if (mapping.fit != GroupFit::kFits) return {.fit = mapping.fit};
    for (const GroupTree::Leaf& wanted : phase.tree.leaves) {
      const size_t target = mapping.targets[phase.tree.IndexOf(wanted)];
      held[target] = true;
      holdings.Add(target, wanted.amount, wanted.scorer, request_.members[wanted.container].alone);
    }
    holdings.EndContainer();
    allocation.targets.push_back(std::move(mapping.targets));
  }
  allocation.use = holdings.Take();
  allocation.score = MeanFullness(layout.tree, allocation.use);
  return allocation;
}

PodDeviceInfo GroupAllocator::Describe(const GroupAllocation& allocation, const GroupLayout& layout,
                                       std::string_view node) const {
  PodDeviceInfo info = request_.info;
  info.node_name = node;
  for (ContainerDeviceInfo& container : info.containers) container.translated.clear();
  for (size_t phase = 0; phase < allocation.targets.size(); ++phase) {
    const GroupTree& tree = allocation.translation->phases[phase].tree;
    for (const GroupTree::Leaf& wanted : tree.leaves) {
      ContainerDeviceInfo& container = info.containers[wanted.container];
      container.translated[wanted.name] = wanted.amount;
      container.allocate_from[wanted.name] = layout.tree.leaves[allocation.targets[phase][tree.IndexOf(wanted)]].name;
      // Translation may have renamed the request.
      if (wanted.scorer) container.scorer_types[wanted.name] = static_cast<int64_t>(*wanted.scorer);
    }
  }
  return info;
}

std::vector<std::string> ChargeAllocated(const GroupRequest& request, const GroupLayout& layout,
                                         std::span<int64_t> used) {
  std::vector<std::string> missing;
  Holdings holdings(layout.tree, used);
  for (const bool alone : {false, true}) {
    for (size_t i = 0; i < request.members.size(); ++i) {
      if (request.members[i].alone != alone) continue;
      const ContainerDeviceInfo& container = request.info.containers[i];
      for (const auto& [wanted, offered] : container.allocate_from) {
        if (const size_t* leaf = FindOrNull(layout.leaf_by_name, offered)) {
          holdings.Add(*leaf, AmountIn(container.Mapped(), wanted), container.ScorerOf(wanted), alone);
        } else {
          missing.push_back(offered);
        }
      }
      holdings.EndContainer();
    }
  }
  std::ranges::transform(holdings.Take(), used.begin(), &DeviceUse::on_node);
  return missing;
}

}  // namespace stowage
