#include "rebalance/optimize/search_meter.h"

#include <algorithm>

namespace stowage {

SearchMeter::SearchMeter(const SearchArgs& args, const PlanOptions& options)
    : args_(args),
      threads_(options.search.threads),
      on_cancel_(options.stop, [this] { stop_.request_stop(); }),
      on_interrupt_(options.search.interrupt, [this] { stop_.request_stop(); }) {}

size_t SearchMeter::workers() const {
  constexpr size_t kRepeatableWorkers = 2;  // The same on every machine.
  return args_.iterations ? kRepeatableWorkers : threads_;
}

double SearchMeter::Used(size_t moves) const {
  constexpr double kMargin = 1.3;
  if (IsInterrupted()) return 1;
  if (args_.iterations) return static_cast<double>(iterations_) / static_cast<double>(*args_.iterations);
  const double replay = kMargin * static_cast<double>(moves) * checking_seconds_ / checks_;
  return (Seconds(Clock::now() - started_) + replay) / Seconds(args_.time_limit);
}

search::Search::Slice SearchMeter::NextSlice(double until, size_t moves) const {
  constexpr double kLongest = 0.025;
  const double used = Used(moves);
  const double share = std::clamp(until - used, 0.001, kLongest);
  search::Search::Slice slice{.progress = used, .iterations = search::Allowance::kUnlimited, .stop = stop_.get_token()};
  if (args_.iterations) {
    slice.iterations = static_cast<int64_t>(share * static_cast<double>(*args_.iterations));
  } else {
    slice.deadline = Clock::now() + std::chrono::duration_cast<Duration>(share * args_.time_limit);
  }
  return slice;
}

void SearchMeter::CountChecks(size_t checks, Duration took) {
  constexpr int64_t kIterationsPerCheck = 2;
  iterations_ += kIterationsPerCheck * static_cast<int64_t>(checks);
  checks_ += static_cast<double>(checks);
  checking_seconds_ += Seconds(took);
}

}  // namespace stowage
