#pragma once

#include <memory>
#include <stop_token>
#include <vector>

#include "search/allowance.h"
#include "search/relaxation.h"
#include "search/solution.h"

namespace stowage::search {

class Worker;

// Local search for the best solution, on several threads. It runs in slices, between which the workers that have fallen
// behind take up the best solution, and the caller may look at it. Slices that end by their iterations alone give the
// same result on every run.
class Search {
 public:
  struct Slice {
    double progress = 0;  // How much of the whole search is over, from 0 to 1.
    Instant deadline = Instant::max();
    int64_t iterations = 0;  // For all workers together.
    std::stop_token stop;
  };

  // The problem and the objective must outlive it.
  Search(const Problem& problem, const Objective& objective, size_t workers, uint64_t seed);
  ~Search();

  // Returns the iterations that it took.
  int64_t Run(const Slice& slice);

  const Solution& best() const;
  const Relaxation& relaxation() const { return relaxation_; }
  // Whether no plan beats the best.
  bool IsOptimal() const;
  // Whether more slices are of no use.
  bool IsOver() const;

 private:
  Relaxation relaxation_;
  std::vector<std::unique_ptr<Worker>> workers_;
};

}  // namespace stowage::search
