#include "search/search.h"

#include <algorithm>
#include <thread>

#include "search/worker.h"

namespace stowage::search {

Search::Search(const Problem& problem, const Objective& objective, size_t workers, uint64_t seed)
    : relaxation_(Relax(objective)) {
  for (size_t i = 0; i < workers; ++i)
    workers_.push_back(std::make_unique<Worker>(problem, objective, relaxation_, MixHash(seed, i)));
}

Search::~Search() = default;

int64_t Search::Run(const Slice& slice) {
  constexpr double kApartOnMovesUntil = 0.8;  // Until then, workers with equal value keep their own packings.
  const Solution shared = best();
  const Allowance allowance(slice.deadline, std::max<int64_t>(1, slice.iterations / std::ssize(workers_)), slice.stop);
  const auto run = [&](Worker& worker) {
    if (shared.score.value > worker.best().score.value ||
        (slice.progress > kApartOnMovesUntil && shared.score.Beats(worker.best().score)))
      worker.Adopt(shared);
    worker.Run(allowance, slice.progress);
  };
  {
    std::vector<std::jthread> threads;
    for (const auto& worker : std::span(workers_).subspan(1)) threads.emplace_back(run, std::ref(*worker));
    run(*workers_[0]);
  }
  int64_t spent = 0;
  for (const auto& worker : workers_) spent += worker->spent();
  return spent;
}

const Solution& Search::best() const {
  const Solution* best = &workers_[0]->best();
  for (const auto& worker : workers_) {
    if (worker->best().score.Beats(best->score)) best = &worker->best();
  }
  return *best;
}

bool Search::IsOptimal() const { return std::ranges::any_of(workers_, &Worker::IsOptimal); }

bool Search::IsOver() const { return IsOptimal() || std::ranges::all_of(workers_, &Worker::IsStalled); }

}  // namespace stowage::search
