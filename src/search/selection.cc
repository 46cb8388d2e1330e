#include "search/selection.h"

#include <algorithm>
#include <cmath>

namespace stowage::search {

// What one proposal cares about, drawn at random.
struct Selection::Tastes {
  std::vector<double> room;  // By limit.
  double value = 0;
  double moves = 0;
  double change = 0;  // Against each prize that is traded.
};

Selection::Selection(const Objective& objective)
    : objective_(&objective), is_won_(objective.prizes().size()), failures_(objective.prizes().size()) {
  for (const Objective::Prize& prize : objective.prizes()) {
    position_.push_back(others_.size());
    others_.push_back(IdAt<PrizeId>(others_.size()));
    mean_value_ += static_cast<double>(std::max<int64_t>(1, prize.value)) / static_cast<double>(is_won_.size());
  }
  for (const Limit& limit : objective.limits()) {
    double sum = 0;
    double count = 0;
    for (const double weight : limit.weights) {
      sum += weight;
      count += weight > 0 ? 1 : 0;
    }
    slack_.push_back(limit.most);
    mean_weights_.push_back(sum / count);
  }
}

bool Selection::HasRoomFor(PrizeId prize) const {
  for (size_t i = 0; i < slack_.size(); ++i) {
    if (objective_->limits()[i].weights[prize] > slack_[i]) return false;
  }
  return !IsWon(prize);
}

void Selection::Toggle(PrizeId prize) {
  std::vector<PrizeId>& from = IsWon(prize) ? won_ : others_;
  std::vector<PrizeId>& to = IsWon(prize) ? others_ : won_;
  const int sign = IsWon(prize) ? -1 : 1;
  position_[from.back()] = position_[prize];
  from[position_[prize]] = from.back();
  from.pop_back();
  position_[prize] = to.size();
  to.push_back(prize);
  is_won_[prize] = sign > 0 ? 1 : 0;
  value_ += sign * objective_->prizes()[prize].value;
  moves_ += int64_t{sign} * objective_->prizes()[prize].moves;
  for (size_t i = 0; i < slack_.size(); ++i) slack_[i] -= sign * objective_->limits()[i].weights[prize];
}

void Selection::Make(const Trade& trade) {
  for (const PrizeId prize : trade.given_up) Toggle(prize);
  for (const PrizeId prize : trade.won) {
    Toggle(prize);
    failures_[prize] = 0;
  }
}

void Selection::OnFailure(const Trade& trade) {
  for (const PrizeId prize : trade.won) ++failures_[prize];
}

double Selection::Strain(const Tastes& tastes, int64_t target) const {
  constexpr double kShortOfTarget = 1000;
  constexpr double kLeastRoom = 0.05;
  constexpr double kOverLimit = 50;
  const double gain = static_cast<double>(value_ - target) / mean_value_;
  double strain =
      tastes.moves * static_cast<double>(moves_) + (gain < 0 ? kShortOfTarget * (1 - gain) : -tastes.value * gain);
  for (size_t i = 0; i < slack_.size(); ++i) {
    const double room = slack_[i] / mean_weights_[i];
    strain += room < 0 ? kOverLimit * (1 - room) : -tastes.room[i] * std::log(room + kLeastRoom);
  }
  return strain;
}

std::optional<Trade> Selection::Propose(int64_t target, bool minds_moves, Random& random, Allowance& allowance) {
  constexpr size_t kMostTraded = 8;
  constexpr size_t kDrawsPerIteration = 32;
  if (others_.empty()) return std::nullopt;
  const auto skewed = [&] { return std::pow(random.Fraction(), 3); };
  Tastes tastes{
      .value = minds_moves ? 0 : skewed(), .moves = (minds_moves ? 1 : 0.05) * skewed(), .change = 0.2 * skewed()};
  for (size_t i = 0; i < slack_.size(); ++i) tastes.room.push_back(random.Fraction());
  const double wariness = 0.1 * skewed();

  std::vector<PrizeId> traded;
  std::vector<PrizeId> drawn;
  const auto toggle = [&](PrizeId prize) {
    Toggle(prize);
    if (std::erase(traded, prize) == 0) traded.push_back(prize);
  };
  double least = std::numeric_limits<double>::max();
  const size_t draws = size_t{4} << random.Below(9);
  allowance.Spend(1 + static_cast<int64_t>(draws / kDrawsPerIteration));
  for (size_t draw = 0; draw < draws; ++draw) {
    drawn.clear();
    for (size_t i = won_.empty() ? 0 : random.Below(3); i > 0; --i) drawn.push_back(random.OneOf(won_));
    for (size_t i = others_.empty() ? 0 : 1 + random.Below(2); i > 0; --i) drawn.push_back(random.OneOf(others_));
    std::ranges::for_each(drawn, toggle);
    double strain = Strain(tastes, target);
    for (const PrizeId prize : traded)
      strain += tastes.change + (IsWon(prize) ? wariness * std::log1p(failures_[prize]) : 0);
    if (strain < least && !traded.empty() && traded.size() <= kMostTraded) {
      least = strain;
    } else {
      std::ranges::for_each(drawn, toggle);
    }
  }

  const bool is_sound = value_ >= target && std::ranges::all_of(slack_, [](double slack) { return slack >= 0; });
  Trade trade;
  for (const PrizeId prize : traded) {
    (IsWon(prize) ? trade.won : trade.given_up).push_back(prize);
    Toggle(prize);
  }
  return is_sound && !traded.empty() ? std::optional(std::move(trade)) : std::nullopt;
}

}  // namespace stowage::search
