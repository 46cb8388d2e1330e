#include "plugins/cpus/core_choice.h"

#include <algorithm>
#include <numeric>
#include <tuple>

namespace stowage {
namespace {

using Threads = std::span<const Core* const>;

bool IsPinned(const PinnedCores& pin, const Core& core) {
  return std::ranges::find(pin, core.id, &CorePieces::core) != pin.end();
}

// Fills physical cores while the request has room for all their free threads, and takes the rest from one more.
PinnedCores PreferredWholes(std::span<const Core> cores, const CoreRequest& request) {
  PinnedCores pin;
  if (request.whole == 0) return pin;
  std::vector<const Core*> roomy;
  for (const Core& core : cores) {
    if (core.free >= request.base) roomy.push_back(&core);
  }
  std::ranges::sort(roomy, {}, [](const Core* core) { return std::pair(core->physical, core->id); });
  std::vector<Threads> groups;
  for (auto first = roomy.begin(); first != roomy.end(); first += std::ssize(groups.back())) {
    groups.emplace_back(first, std::find_if(first, roomy.end(),
                                            [&](const Core* core) { return core->physical != (*first)->physical; }));
  }
  std::ranges::sort(groups, {},
                    [](Threads group) { return std::tuple(-std::ssize(group), group[0]->free, group[0]->id); });
  const auto take = [&](Threads threads) {
    for (const Core* core : threads) pin.push_back({core->id, request.base});
  };
  const auto missing = [&] { return static_cast<size_t>(request.whole) - pin.size(); };
  Threads smallest_left;
  for (const Threads group : groups) {
    if (group.size() <= missing()) {
      take(group);
    } else if (smallest_left.empty() || group.size() < smallest_left.size()) {
      smallest_left = group;
    }
  }
  take(smallest_left.first(missing()));
  return pin;
}

// A core that is shared already, else the sibling of one of the replica's own, and the least free of those.
const Core* PreferredPart(CorePool pool, const CoreRequest& request, const PinnedCores& wholes) {
  std::vector<int32_t> own_physical;
  for (const Core& core : pool.cores) {
    if (IsPinned(wholes, core)) own_physical.push_back(core.physical);
  }
  const auto rank = [&](const Core& core) {
    return std::tuple(!core.shared, core.free, std::ranges::count(own_physical, core.physical) == 0);
  };
  const Core* best = nullptr;
  for (const Core& core : pool.cores) {
    if (core.free < request.part || (!core.shared && pool.may_share == 0) || IsPinned(wholes, core)) continue;
    if (!best || rank(core) < rank(*best)) best = &core;
  }
  return best;
}

// The pin that a person would choose, if `replicas - 1` more still fit after it. Only oversold cores can spoil that.
std::optional<PinnedCores> PreferredPin(CorePool pool, const CoreRequest& request, int64_t replicas) {
  PinnedCores pin = PreferredWholes(pool.cores, request);
  if (request.part > 0) {
    const Core* core = PreferredPart(pool, request, pin);
    if (!core) return std::nullopt;
    pin.push_back({core->id, request.part});
    pool.may_share -= core->shared ? 0 : 1;
  }
  std::vector<Core> after(pool.cores.begin(), pool.cores.end());
  TakePieces(after, pin, request.base);
  if (CountReplicas({after, pool.may_share}, request) < replicas - 1) return std::nullopt;
  return pin;
}

// One replica out of a load for all of them. It must use every core that serves each replica, or the rest would not
// fit.
PinnedCores PeelPin(CorePool pool, const CoreRequest& request, int64_t replicas) {
  const std::vector<CoreLoad> loads = *SpreadLoad(pool, request, replicas);
  std::vector<size_t> order(loads.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(
      order, {}, [&](size_t i) { return std::pair(loads[i].wholes + loads[i].parts < replicas, pool.cores[i].free); });
  PinnedCores pin;
  if (request.part > 0) {
    const auto first = std::ranges::find_if(order, [&](size_t i) { return loads[i].parts > 0; });
    pin.push_back({pool.cores[*first].id, request.part});
    order.erase(first);
  }
  std::erase_if(order, [&](size_t i) { return loads[i].wholes == 0; });
  for (const size_t i : std::span(order).first(request.whole)) pin.push_back({pool.cores[i].id, request.base});
  return pin;
}

}  // namespace

std::optional<PinnedCores> ChooseCores(CorePool pool, const CoreRequest& request) {
  const int64_t replicas = CountReplicas(pool, request);
  if (replicas == 0) return std::nullopt;
  std::optional<PinnedCores> pin = PreferredPin(pool, request, replicas);
  if (!pin) pin = PeelPin(pool, request, replicas);
  std::ranges::sort(*pin, {}, &CorePieces::core);
  return pin;
}

void TakePieces(std::span<Core> cores, const PinnedCores& pin, int64_t base) {
  for (const auto& [id, pieces] : pin) {
    const auto core = std::ranges::lower_bound(cores, id, {}, &Core::id);
    if (core == cores.end() || core->id != id) continue;
    core->free = std::max<int64_t>(0, core->free - pieces);
    core->shared = core->shared || pieces % base != 0;
  }
}

}  // namespace stowage
