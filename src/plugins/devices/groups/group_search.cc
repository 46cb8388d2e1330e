#include "plugins/devices/groups/group_search.h"

#include <algorithm>

#include "base/flat_map.h"

namespace stowage {
namespace {

// Two things keep a complete search short. A group is tried only where a count says that it could fit. And a state
// that failed is remembered in a form blind to ids, so that its mirror images are not tried.
class GroupSearch {
 public:
  GroupSearch(const RequestTree& request, const GroupTree& node, std::span<const int64_t> used,
              const std::vector<bool>& held)
      : request_(request), node_(node), hosts_(request.tree.groups.size()), targets_(request.tree.leaves.size()) {
    slots_.reserve(used.size());
    for (size_t i = 0; i < used.size(); ++i) {
      const Leaf& leaf = node.leaves[i];
      slots_.push_back({used[i], ScoreDevice(*leaf.scorer, leaf.amount, {.on_node = used[i]}, {}).score, held[i]});
    }
  }

  GroupMapping Run() {
    if (Copies(0, 0) > 0 && TotalsSuffice() && Take(0, 0) && PlaceFrom(0))
      return {GroupFit::kFits, std::move(targets_)};
    return {.fit = steps_ > kMostSearchSteps ? GroupFit::kPastBound : GroupFit::kDoesNotFit};
  }

 private:
  using Leaf = GroupTree::Leaf;

  static constexpr int64_t kManyCopies = INT32_MAX;

  // The state of one of the node's leaves.
  struct Slot {
    int64_t used = 0;
    double fullness = 0;
    bool held = false;
  };
  struct Candidate {
    bool held = false;
    double fullness = 0;
    size_t group = 0;

    auto operator<=>(const Candidate&) const = default;
  };

  static bool IsUsedUp(const Leaf& wanted, const Leaf& offered) {
    return wanted.scorer.value_or(*offered.scorer) != DeviceScorer::kEnum;
  }
  static const Leaf* FindMatch(const Leaf& wanted, std::span<const Leaf> offered) {
    for (const Leaf& leaf : offered) {
      if (leaf.type == wanted.type && (wanted.pin.empty() || wanted.pin == leaf.name)) return &leaf;
    }
    return nullptr;
  }
  int64_t Left(const Leaf& offered) const { return offered.amount - slots_[node_.IndexOf(offered)].used; }
  static DeviceScore Judge(const Leaf& wanted, const Leaf& offered, int64_t used) {
    return ScoreDevice(wanted.scorer.value_or(*offered.scorer), offered.amount, {.on_node = used}, {&wanted.amount, 1});
  }

  int64_t LeafCopies(const Leaf& wanted, size_t host) const {
    const Leaf* offered = FindMatch(wanted, node_.OwnLeaves(host));
    if (!offered) return 0;
    if (!IsUsedUp(wanted, *offered)) return Judge(wanted, *offered, 0).found ? kManyCopies : 0;
    if (Left(*offered) < wanted.amount) return 0;
    return wanted.amount == 0 ? kManyCopies : Left(*offered) / wanted.amount;
  }

  // No more copies of a request's group than this can fit in one of the node's.
  int64_t Copies(size_t group, size_t host) const {
    if (request_.tree.groups[group].type != node_.groups[host].type) return 0;
    int64_t copies = kManyCopies;
    for (const Leaf& wanted : request_.tree.OwnLeaves(group)) copies = std::min(copies, LeafCopies(wanted, host));
    for (const RequestTree::Twins& twins : request_.twins[group]) {
      if (copies == 0) break;
      int64_t room = 0;
      node_.ForEachChild(host, [&](size_t child) { room += Copies(twins.group, child); });
      copies = std::min(copies, room / twins.count);
    }
    return copies;
  }

  // Whether the node has enough of each type of resource, wherever it is.
  bool TotalsSuffice() const {
    FlatMap<uint64_t, __int128_t> spare;
    FlatSet<uint64_t> masks;
    for (const Leaf& offered : node_.leaves) {
      spare[offered.type] += std::max<int64_t>(0, Left(offered));
      if (offered.scorer == DeviceScorer::kEnum) masks.insert(offered.type);
    }
    return std::ranges::all_of(request_.tree.leaves, [&](const Leaf& wanted) {
      return wanted.scorer == DeviceScorer::kEnum || masks.contains(wanted.type) ||
             (spare[wanted.type] -= wanted.amount) >= 0;
    });
  }

  // Which of the host's resources the group's children will take is not known yet, so the first of a type stands in.
  Candidate Rate(size_t group, size_t host) const {
    const std::span<const Leaf> offered = node_.AllLeaves(host);
    Candidate candidate{.group = host};
    for (const Slot& slot : std::span(slots_).subspan(node_.groups[host].first_leaf, offered.size())) {
      candidate.held = candidate.held || slot.held;
      candidate.fullness += slot.fullness;
    }
    for (const Leaf& wanted : request_.tree.AllLeaves(group)) {
      candidate.fullness += std::min(1.0, Judge(wanted, *FindMatch(wanted, offered), 0).score);
    }
    candidate.fullness /= static_cast<double>(offered.size());
    return candidate;
  }

  // Maps a group's own leaves. On failure the caller rolls back.
  bool Take(size_t group, size_t host) {
    hosts_[group] = host;
    for (const Leaf& wanted : request_.tree.OwnLeaves(group)) {
      const Leaf& offered = *FindMatch(wanted, node_.OwnLeaves(host));
      const size_t target = targets_[request_.tree.IndexOf(wanted)] = node_.IndexOf(offered);
      Slot& slot = slots_[target];
      const DeviceScore taken = Judge(wanted, offered, slot.used);
      if (!taken.found) return false;
      undo_.emplace_back(target, slot);
      slot = {IsUsedUp(wanted, offered) ? taken.use.on_node : slot.used, taken.score, true};
    }
    return true;
  }

  void RollBack(size_t mark) {
    for (; undo_.size() > mark; undo_.pop_back()) slots_[undo_.back().first] = undo_.back().second;
  }

  // All that the rest of the search depends on within `group`, given that it goes on inside the group `open`.
  uint64_t StateOf(size_t group, size_t open) const {
    uint64_t sum = 0;
    for (const Leaf& leaf : node_.OwnLeaves(group)) {
      const uint64_t nature = MixHash(leaf.type + static_cast<uint64_t>(*leaf.scorer), leaf.amount);
      sum += MixHash(nature, slots_[node_.IndexOf(leaf)].used);
    }
    node_.ForEachChild(group, [&](size_t child) { sum += StateOf(child, open); });
    return MixHash(sum, (request_.has_pins ? 2 * group : 0) + (group == open ? 1 : 0));
  }

  // Places the groups from this position of the request's order to its end.
  bool PlaceFrom(size_t position) {
    if (position == request_.order.size()) return true;
    const size_t group = request_.order[position];
    const size_t within = hosts_[request_.tree.groups[group].parent];
    const auto state = [&] { return MixHash(StateOf(0, within), position); };
    if (!dead_ends_.empty() && dead_ends_.contains(state())) return false;

    const size_t first = candidates_.size();
    node_.ForEachChild(within, [&](size_t host) {
      if (Copies(group, host) > 0) candidates_.push_back(Rate(group, host));
    });
    std::ranges::sort(std::span(candidates_).subspan(first));
    for (const size_t mark = undo_.size(); candidates_.size() > first; RollBack(mark)) {
      if (++steps_ > kMostSearchSteps) return false;
      const size_t host = candidates_.back().group;
      candidates_.pop_back();
      if (Take(group, host) && PlaceFrom(position + 1)) return true;
    }
    dead_ends_.insert(state());
    return false;
  }

  const RequestTree& request_;
  const GroupTree& node_;
  std::vector<Slot> slots_;
  std::vector<size_t> hosts_;  // The node's group for each group of the request that is placed.
  std::vector<size_t> targets_;
  std::vector<std::pair<size_t, Slot>> undo_;
  std::vector<Candidate> candidates_;  // A stack: the untried ones of each open position, best last.
  FlatSet<uint64_t> dead_ends_;
  int32_t steps_ = 0;
};

}  // namespace

GroupMapping SearchGroups(const RequestTree& request, const GroupTree& node, std::span<const int64_t> used,
                          const std::vector<bool>& held) {
  return GroupSearch(request, node, used, held).Run();
}

}  // namespace stowage
