#include "plugins/devices/groups/translation.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/flat_map.h"
#include "plugins/devices/gpus/gpu_request.h"
#include "plugins/devices/gpus/links.h"
#include "plugins/devices/groups/group_name.h"

namespace stowage {
namespace {

// Numbers the groups at each level from 0, so that equal shapes on different nodes come out equal.
GpuTies TiesAmong(std::span<const LinkPath> cards, std::span<const size_t> picked) {
  GpuTies ties;
  ties.reserve(picked.size());
  for (size_t i = 0; i < picked.size(); ++i) {
    const LinkPath path = cards[picked[i]];
    std::vector<int32_t> numbers = i == 0 ? std::vector<int32_t>(path.size()) : ties.back();
    for (size_t level = 0; i > 0 && level < path.size(); ++level) {
      numbers[level] += path[level] == cards[picked[i - 1]][level] ? 0 : 1;
    }
    ties.push_back(std::move(numbers));
  }
  return ties;
}

struct Asked {
  GroupName name;
  int64_t amount = 0;
  std::optional<DeviceScorer> scorer;
};

std::vector<Asked> GroupResourcesIn(const DeviceAmounts& amounts, const ContainerDeviceInfo& container) {
  std::vector<Asked> asked;
  for (const auto& [resource, amount] : amounts) {
    std::optional<GroupName> name = GroupName::Parse(resource);
    if (name) asked.push_back({std::move(*name), amount, container.ScorerOf(resource)});
  }
  return asked;
}

// Hands out numbers as ids, passing over those that are taken.
class FreshIds {
 public:
  void Reserve(const std::string& id) { taken_.insert(id); }
  std::string Next() {
    while (taken_.contains(std::to_string(next_))) ++next_;
    return std::to_string(next_++);
  }

 private:
  std::set<std::string> taken_;
  size_t next_ = 0;
};

void AddCards(std::vector<Asked>& asked, int64_t count, std::span<const std::string> levels, const GpuTies& ties) {
  FreshIds ids;
  for (const Asked& each : asked) {
    if (!each.name.IsCard()) continue;
    ids.Reserve(each.name.steps.back().id);
    --count;
  }
  for (int64_t card = 0; card < count; ++card) {
    GroupName name{.leaf = std::string(kCardsLeaf)};
    for (size_t level = 0; !ties.empty() && level < levels.size(); ++level) {
      name.steps.push_back({levels[level], std::to_string(ties[card][level])});
    }
    name.steps.push_back({std::string(kGpuKind), ids.Next()});
    asked.push_back({.name = std::move(name), .amount = 1});
  }
}

// Puts each outermost group that lacks some of the node's levels in new groups of its own, which ties nothing together.
void WrapInLevels(std::vector<Asked>& asked, std::span<const std::string> levels) {
  FreshIds ids;
  for (const Asked& each : asked) {
    if (!levels.empty() && !each.name.steps.empty() && each.name.steps[0].kind == levels[0]) {
      ids.Reserve(each.name.steps[0].id);
    }
  }
  std::map<GroupName::Step, std::string> wrappers;
  for (Asked& each : asked) {
    std::vector<GroupName::Step>& steps = each.name.steps;
    if (steps.empty()) continue;
    size_t lacking = std::ranges::find(levels, steps[0].kind) - levels.begin();
    const bool is_of_gpus = lacking < levels.size() || steps[0].kind == kGpuKind;
    if (!is_of_gpus || lacking == 0 || lacking + steps.size() > GroupName::kMostSteps) continue;
    std::string& id = wrappers[steps[0]];
    if (id.empty()) id = ids.Next();
    while (lacking-- > 0) steps.insert(steps.begin(), {levels[lacking], id});
  }
}

}  // namespace

bool CountsAreWithinReach(const GroupRequest& request, const GroupLayout& layout) {
  __int128_t cards = 0;
  for (const GroupLayout::Gpu& gpu : layout.gpus) cards += layout.tree.leaves[gpu.leaf].amount;
  cards = std::min<__int128_t>(cards, kMostGpusOnNode);
  __int128_t together = 0;
  return std::ranges::all_of(request.members, [&](const GroupRequest::Member& member) {
    return (member.alone ? member.gpus : together += member.gpus) <= cards;
  });
}

std::vector<GpuTies> ClosestTies(const GroupRequest& request, const GroupLayout& layout,
                                 std::span<const int64_t> used) {
  std::vector<GpuTies> ties(request.members.size());
  if (!request.wants_closest || !request.counts_gpus || layout.gpu_levels.empty()) return ties;
  std::vector<LinkPath> free;
  free.reserve(layout.gpus.size());
  for (const GroupLayout::Gpu& gpu : layout.gpus) {
    if (used[gpu.leaf] < layout.tree.leaves[gpu.leaf].amount) free.emplace_back(gpu.links);
  }
  std::vector<LinkPath> unclaimed = free;
  for (size_t i = 0; i < ties.size(); ++i) {
    const GroupRequest::Member& member = request.members[i];
    const std::vector<LinkPath>& cards = member.alone ? free : unclaimed;
    if (member.gpus == 0 || member.gpus > std::ssize(cards)) continue;
    const std::vector<size_t> picked = PickClosest(cards, member.gpus);
    ties[i] = TiesAmong(cards, picked);
    for (size_t k = picked.size(); !member.alone && k-- > 0;) {
      unclaimed.erase(unclaimed.begin() + static_cast<ptrdiff_t>(picked[k]));
    }
  }
  return ties;
}

Translation::Translation(const GroupRequest& request, std::span<const std::string> gpu_levels,
                         std::span<const GpuTies> ties) {
  std::vector<std::vector<GroupTree::Leaf>> leaves(1);
  for (size_t i = 0; i < request.members.size(); ++i) {
    const ContainerDeviceInfo& container = request.info.containers[i];
    const GroupRequest::Member& member = request.members[i];
    const bool allocated = !container.allocate_from.empty();
    std::vector<Asked> asked = GroupResourcesIn(allocated ? container.Mapped() : container.requests, container);
    if (!allocated) {
      if (request.wants_closest && member.gpus > 0) {
        std::erase_if(asked, [](const Asked& each) { return each.name.IsOfGpu(); });
      }
      AddCards(asked, member.gpus, gpu_levels, ties[i]);
      WrapInLevels(asked, gpu_levels);
    }
    std::vector<GroupTree::Leaf>& phase = member.alone ? leaves.emplace_back() : leaves[0];
    for (const Asked& each : asked) {
      std::string name = each.name.ToString();
      const std::string* pin = FindOrNull(container.allocate_from, name);
      phase.push_back({std::move(name), each.amount, each.scorer, i, pin ? *pin : ""});
    }
  }
  for (std::vector<GroupTree::Leaf>& phase : leaves) phases.emplace_back(std::move(phase));
}

}  // namespace stowage
