#include "plugins/devices/gpus/links.h"

#include <algorithm>
#include <numeric>

namespace stowage {
namespace {

// Positions of devices, in the order of their paths.
using Run = std::span<size_t>;

// Calls `visit` with each run of devices that share their first `depth` groups.
template <class Visit>
void ForEachRun(std::span<const LinkPath> devices, Run all, size_t depth, Visit visit) {
  while (!all.empty()) {
    const LinkPath shared = devices[all[0]].first(depth);
    size_t length = 1;
    while (length < all.size() && std::ranges::equal(devices[all[length]].first(depth), shared)) ++length;
    visit(all.first(length));
    all = all.subspan(length);
  }
}

struct Enclosure {
  Run run;
  size_t depth = 0;
};

Enclosure Narrowest(std::span<const LinkPath> devices, Run all, size_t count) {
  for (size_t depth = devices[0].size(); depth > 0; --depth) {
    Run best;
    ForEachRun(devices, all, depth, [&](Run run) {
      if (run.size() >= count && (best.empty() || run.size() < best.size())) best = run;
    });
    if (!best.empty()) return {best, depth};
  }
  return {all, 0};
}

}  // namespace

std::vector<size_t> PickClosest(std::span<const LinkPath> devices, size_t count) {
  std::vector<size_t> order(devices.size());
  std::iota(order.begin(), order.end(), 0);
  const auto by_path = [&](size_t a, size_t b) { return std::ranges::lexicographical_compare(devices[a], devices[b]); };
  if (!std::ranges::is_sorted(order, by_path)) std::ranges::stable_sort(order, by_path);

  std::vector<size_t> picked;
  picked.reserve(count);
  for (Run left = order; picked.size() < count;) {
    const size_t wanted = count - picked.size();
    const auto [run, depth] = Narrowest(devices, left, wanted);
    Run taken = run.first(wanted);
    if (depth < devices[0].size() && run.size() > wanted) {  // No part of the run is enough: take the largest.
      taken = {};
      ForEachRun(devices, run, depth + 1, [&](Run part) { taken = part.size() > taken.size() ? part : taken; });
    }
    picked.insert(picked.end(), taken.begin(), taken.end());
    std::rotate(run.data(), taken.data(), taken.data() + taken.size());
    left = run.subspan(taken.size());
  }
  std::ranges::sort(picked);
  return picked;
}

}  // namespace stowage
