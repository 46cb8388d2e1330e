#include "plugins/cpus/core_count.h"

#include <algorithm>
#include <utility>

namespace stowage {
namespace {

// A stretch of one core's hull: giving `wholes` more costs it `parts`.
struct Trade {
  size_t core = 0;
  int64_t wholes = 0;
  int64_t parts = 0;

  bool IsCheaperThan(const Trade& other) const { return parts * other.wholes < other.parts * wholes; }
};

class LoadSolver {
 public:
  LoadSolver(CorePool pool, const CoreRequest& request)
      : cores_(pool.cores), request_(request), loads_(cores_.size()), takes_parts_(cores_.size(), 1) {
    trades_.reserve(2 * cores_.size());
    if (pool.may_share >= std::ssize(cores_)) return;
    for (size_t i = 0; i < cores_.size(); ++i) {
      if (!cores_[i].shared && cores_[i].free > 0) unshared_.push_back(i);
    }
    std::ranges::stable_sort(unshared_, {}, [&](size_t i) { return cores_[i].free; });
    window_ = std::min<size_t>(pool.may_share, unshared_.size());
  }

  // A large core has more pieces to share, and a small one fewer wholes that keep replicas off it. By exchange, the
  // best cores to share are neighbours in order of size, so only those windows are tried.
  bool Solve(int64_t replicas) {
    for (size_t first = 0; first + window_ <= unshared_.size(); ++first) {
      const auto free_at = [&](size_t rank) { return cores_[unshared_[rank]].free; };
      if (first > 0 && free_at(first - 1) == free_at(first - 1 + window_)) continue;
      for (size_t rank = 0; rank < unshared_.size(); ++rank) {
        takes_parts_[unshared_[rank]] = rank >= first && rank < first + window_ ? 1 : 0;
      }
      if (SolveWindow(replicas)) return true;
    }
    return false;
  }

  std::vector<CoreLoad> TakeLoads() { return std::move(loads_); }

 private:
  int64_t PartsBeside(size_t core, int64_t wholes, int64_t replicas) const {
    if (request_.part == 0 || takes_parts_[core] == 0) return 0;
    return std::min(replicas - wholes, (cores_[core].free - wholes * request_.base) / request_.part);
  }

  void AddHull(size_t core, int64_t replicas) {
    const size_t first = trades_.size();
    int64_t parts = PartsBeside(core, 0, replicas);
    for (int64_t wholes = 1; wholes <= replicas && wholes * request_.base <= cores_[core].free; ++wholes) {
      const int64_t left = PartsBeside(core, wholes, replicas);
      Trade trade{core, 1, std::exchange(parts, left) - left};
      for (; trades_.size() > first && !trades_.back().IsCheaperThan(trade); trades_.pop_back()) {
        trade.wholes += trades_.back().wholes;
        trade.parts += trades_.back().parts;
      }
      trades_.push_back(trade);
    }
  }

  // Quickselect: trades have few distinct prices, so this takes a few passes where a sort would take many.
  bool GiveCheapest(int64_t wholes) {
    std::span<Trade> open = trades_;
    while (wholes > 0 && !open.empty()) {
      const Trade pivot = open[open.size() / 2];
      const std::span<Trade> dearer =
          std::ranges::partition(open, [&](const Trade& each) { return !pivot.IsCheaperThan(each); });
      const std::span<Trade> rest = open.first(open.size() - dearer.size());
      const size_t cheaper = rest.size() - std::ranges::partition(rest, [&](const Trade& each) {
                                             return each.IsCheaperThan(pivot);
                                           }).size();
      int64_t offered = 0;
      for (const Trade& trade : rest.first(cheaper)) offered += trade.wholes;
      open = offered >= wholes ? rest.first(cheaper) : dearer;
      if (offered >= wholes) continue;
      for (const Trade& trade : rest) {
        const int64_t given = std::min(wholes, trade.wholes);
        loads_[trade.core].wholes += given;
        wholes -= given;
      }
    }
    return wholes == 0;
  }

  bool SolveWindow(int64_t replicas) {
    trades_.clear();
    for (size_t core = 0; core < cores_.size(); ++core) AddHull(core, replicas);
    std::ranges::fill(loads_, CoreLoad{});
    if (!GiveCheapest(replicas * request_.whole)) return false;
    int64_t parts = request_.part > 0 ? replicas : 0;
    for (size_t core = 0; core < cores_.size() && parts > 0; ++core) {
      loads_[core].parts = std::min(parts, PartsBeside(core, loads_[core].wholes, replicas));
      parts -= loads_[core].parts;
    }
    return parts == 0;
  }

  std::span<const Core> cores_;
  CoreRequest request_;
  std::vector<CoreLoad> loads_;
  std::vector<uint8_t> takes_parts_;
  std::vector<size_t> unshared_;  // Least free first. Empty where max share cannot bind.
  size_t window_ = 0;
  std::vector<Trade> trades_;
};

// The largest count up to `most` that `fits`. The answer is usually at or just below `most`, so it looks there first.
template <class Fits>
int64_t LargestThat(int64_t most, Fits fits) {
  int64_t fitting = most;
  int64_t failing = most + 1;
  for (int64_t step = 1; fitting > 0 && !fits(fitting); step *= 2) {
    failing = std::exchange(fitting, std::max<int64_t>(0, fitting - step));
  }
  while (failing - fitting > 1) {
    const int64_t middle = fitting + (failing - fitting) / 2;
    (fits(middle) ? fitting : failing) = middle;
  }
  return fitting;
}

int64_t CountOversold(CorePool pool, const CoreRequest& request) {
  int64_t pieces = 0;
  int64_t wholes = 0;
  for (const Core& core : pool.cores) {
    pieces += core.free;
    wholes += core.free / request.base;
  }
  int64_t most = pieces / (request.whole * request.base + request.part);
  if (request.whole > 0) most = std::min(most, wholes / request.whole);
  LoadSolver solver(pool, request);
  return LargestThat(most, [&](int64_t replicas) { return solver.Solve(replicas); });
}

}  // namespace

int64_t CountReplicas(CorePool pool, const CoreRequest& request) {
  if (request.whole > std::ssize(pool.cores)) return 0;
  int64_t empty = 0;
  int64_t loose_parts = 0;
  for (const Core& core : pool.cores) {
    if (core.free > request.base || (core.free == request.base && core.shared)) return CountOversold(pool, request);
    if (core.free == request.base) {
      ++empty;
    } else if (request.part > 0 && core.free >= request.part) {
      loose_parts += core.free / request.part;
    }
  }
  if (request.part == 0) return empty / request.whole;
  // Three bounds: the empty cores run out, those that may be shared do, or wholes and parts together use them all.
  const int64_t parts_per_core = request.base / request.part;
  return std::min({request.whole > 0 ? empty / request.whole : INT64_MAX,
                   loose_parts + std::min(empty, pool.may_share) * parts_per_core,
                   (loose_parts + empty * parts_per_core) / (1 + request.whole * parts_per_core)});
}

std::optional<std::vector<CoreLoad>> SpreadLoad(CorePool pool, const CoreRequest& request, int64_t replicas) {
  LoadSolver solver(pool, request);
  if (!solver.Solve(replicas)) return std::nullopt;
  return solver.TakeLoads();
}

}  // namespace stowage
