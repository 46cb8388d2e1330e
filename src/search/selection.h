#pragma once

#include <optional>
#include <vector>

#include "search/allowance.h"
#include "search/objective.h"
#include "search/random.h"

namespace stowage::search {

// Prizes to give up, and others to win in their place.
struct Trade {
  std::vector<PrizeId> given_up;
  std::vector<PrizeId> won;
};

// The prizes that are won, and what they leave of each limit. It proposes trades by the limits alone, which costs far
// less than packing one.
class Selection {
 public:
  // It must outlive the selection.
  explicit Selection(const Objective& objective);

  int64_t value() const { return value_; }
  const std::vector<PrizeId>& won() const { return won_; }
  bool HasRoomFor(PrizeId prize) const;
  void Toggle(PrizeId prize);
  void Make(const Trade& trade);

  // A small trade within the limits, after which the value is at least `target`. It favours those that leave the most
  // room, since they are the easiest to pack, and weighs the limits differently each time.
  std::optional<Trade> Propose(int64_t target, bool minds_moves, Random& random, Allowance& allowance);
  // It could not be packed, so its prizes are proposed less often.
  void OnFailure(const Trade& trade);

 private:
  struct Tastes;

  bool IsWon(PrizeId prize) const { return is_won_[prize] != 0; }
  double Strain(const Tastes& tastes, int64_t target) const;

  const Objective* objective_;
  std::vector<PrizeId> won_;
  std::vector<PrizeId> others_;
  IdVector<PrizeId, uint8_t> is_won_;
  IdVector<PrizeId, size_t> position_;  // In the list that holds it.
  IdVector<PrizeId, float> failures_;
  std::vector<double> slack_;         // By limit.
  std::vector<double> mean_weights_;  // By limit.
  double mean_value_ = 0;
  int64_t value_ = 0;
  int64_t moves_ = 0;
};

}  // namespace stowage::search
