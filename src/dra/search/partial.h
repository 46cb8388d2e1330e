#pragma once

#include <string>
#include <vector>

#include "dra/search/problem.h"

namespace stowage::dra {

// The picks made so far, and the rules for one more.
class Partial {
 public:
  explicit Partial(const Problem& problem);

  const Problem& problem() const { return problem_; }
  const std::vector<Pick>& picks() const { return picks_; }
  Problem::Amount LeftOf(size_t counter) const { return left_[counter]; }
  bool IsUntouched(size_t device) const { return takers_[device].all == 0; }
  // Whether a pick has settled the value that it must match.
  bool IsSettled(size_t constraint) const { return !values_[constraint].empty(); }
  size_t PicksIn(size_t claim) const;

  // A device can be picked if all three hold.
  bool IsAvailable(size_t claim, const Problem::Choice& choice, size_t device) const;
  bool HasRoomFor(const Problem::Candidate& candidate) const;
  bool MeetsConstraints(const Problem::Choice& choice, size_t device) const;

  void Push(Pick pick);
  void Pop();

  // Equal for two states from which the requests from `request` on have the same prospects.
  std::string Key(size_t request) const;

 private:
  struct Takers {
    int32_t all = 0;
    int32_t admins = 0;
  };

  void Count(Pick pick, int32_t delta);
  size_t DeviceOf(Pick pick) const;

  const Problem& problem_;
  std::vector<Pick> picks_;
  std::vector<Takers> takers_;                // By device.
  std::vector<Problem::Amount> left_;         // By counter.
  std::vector<std::vector<int32_t>> values_;  // By constraint: those of the picks that it covers.
};

}  // namespace stowage::dra
