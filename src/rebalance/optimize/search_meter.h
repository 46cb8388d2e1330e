#pragma once

#include <functional>
#include <stop_token>

#include "rebalance/plan/plan_options.h"
#include "rebalance/policy/search_args.h"
#include "search/search.h"

namespace stowage {

// Says how much of a search's limit is used, whether that is a time or a number of iterations. With iterations, no
// answer depends on the clock.
class SearchMeter {
 public:
  // Both must outlive it.
  SearchMeter(const SearchArgs& args, const PlanOptions& options);

  // From 0, and 1 or more at the end. It counts the time that replaying `moves` more would take.
  double Used(size_t moves = 0) const;
  bool IsInterrupted() const { return stop_.stop_requested(); }
  size_t workers() const;

  // The next slice of a search that ends once `until` is used, and leaves time to replay `moves`.
  search::Search::Slice NextSlice(double until, size_t moves) const;
  void CountIterations(int64_t iterations) { iterations_ += iterations; }
  // The real plugins have judged this many moves or nodes, in this time.
  void CountChecks(size_t checks, Duration took);

 private:
  using OnStop = std::stop_callback<std::function<void()>>;

  const SearchArgs& args_;
  size_t threads_;
  Instant started_ = Clock::now();
  int64_t iterations_ = 0;
  // They start with a guess, which soon counts for little.
  double checks_ = 20;
  double checking_seconds_ = 0.001;
  std::stop_source stop_;
  OnStop on_cancel_;
  OnStop on_interrupt_;
};

}  // namespace stowage
