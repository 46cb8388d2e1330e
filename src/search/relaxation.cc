#include "search/relaxation.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace stowage::search {
namespace {

// Put any price on a unit of each limit. The limits' worth, plus each prize's value above what it takes of them, is
// then at least the value of any plan. This looks for the prices that make that least.
class LagrangianDual {
 public:
  explicit LagrangianDual(const Objective& objective) : limits_(objective.limits()), prices_(limits_.size()) {
    for (size_t i = 0; i < objective.prizes().size(); ++i) {
      const auto prize = IdAt<PrizeId>(i);
      const bool is_alone_too_much =
          std::ranges::any_of(limits_, [&](const Limit& limit) { return limit.weights[prize] > limit.most; });
      values_.push_back(is_alone_too_much ? 0 : static_cast<double>(objective.prizes()[prize].value));
    }
    std::vector<double> excess;
    bound_ = Evaluate(prices_, excess);
    for (size_t limit = 0; limit < limits_.size(); ++limit) Offer(PricesForOnly(limit), excess);
    Descend();
  }

  double bound() const { return bound_; }
  double CostOf(PrizeId prize) const { return CostAt(prices_, prize); }

 private:
  double CostAt(const std::vector<double>& prices, PrizeId prize) const {
    double cost = 0;
    for (size_t i = 0; i < limits_.size(); ++i) cost += prices[i] * limits_[i].weights[prize];
    return cost;
  }

  // `excess` gets how far the prizes that are worth their cost overrun each limit.
  double Evaluate(const std::vector<double>& prices, std::vector<double>& excess) const {
    double total = 0;
    excess.resize(limits_.size());
    for (size_t i = 0; i < limits_.size(); ++i) {
      total += prices[i] * limits_[i].most;
      excess[i] = -limits_[i].most;
    }
    for (size_t index = 0; index < values_.size(); ++index) {
      const auto prize = IdAt<PrizeId>(index);
      const double profit = values_[prize] - CostAt(prices, prize);
      if (profit <= 0) continue;
      total += profit;
      for (size_t i = 0; i < limits_.size(); ++i) excess[i] += limits_[i].weights[prize];
    }
    return total;
  }

  double Offer(const std::vector<double>& prices, std::vector<double>& excess) {
    const double total = Evaluate(prices, excess);
    if (total < bound_) {
      bound_ = total;
      prices_ = prices;
    }
    return total;
  }

  // The best price is the value for its weight of the first prize that no longer fits.
  std::vector<double> PricesForOnly(size_t only) const {
    const Limit& limit = limits_[only];
    std::vector<std::pair<double, double>> rated;
    for (size_t i = 0; i < values_.size(); ++i) {
      const auto prize = IdAt<PrizeId>(i);
      if (limit.weights[prize] > 0) rated.emplace_back(values_[prize] / limit.weights[prize], limit.weights[prize]);
    }
    std::ranges::sort(rated, std::greater());
    std::vector<double> prices(limits_.size());
    double left = limit.most;
    for (const auto& [rate, weight] : rated) {
      left -= weight;
      if (left >= 0) continue;
      prices[only] = rate;
      break;
    }
    return prices;
  }

  // Subgradient steps, each aimed a little below the best bound so far.
  void Descend() {
    constexpr int kSteps = 200;
    std::vector<double> prices = prices_;
    std::vector<double> excess;
    double aim = 0.1;
    for (int step = 0; step < kSteps; ++step, aim *= 0.96) {
      const double total = Offer(prices, excess);
      double length = 0;
      for (size_t i = 0; i < limits_.size(); ++i) {
        excess[i] = prices[i] == 0 && excess[i] < 0 ? 0 : excess[i] / (limits_[i].most + 1);
        length += excess[i] * excess[i];
      }
      if (length == 0) return;
      const double size = (total - bound_ * (1 - aim)) / length;
      for (size_t i = 0; i < limits_.size(); ++i)
        prices[i] = std::max(0.0, prices[i] + size * excess[i] / (limits_[i].most + 1));
    }
  }

  const std::vector<Limit>& limits_;
  IdVector<PrizeId, double> values_;
  std::vector<double> prices_;
  double bound_ = 0;
};

}  // namespace

Relaxation Relax(const Objective& objective) {
  const LagrangianDual dual(objective);
  const IdVector<PrizeId, Objective::Prize>& prizes = objective.prizes();
  Relaxation relaxation;
  int64_t unit = 0;
  double mean_moves = 1;
  for (const Objective::Prize& prize : prizes) {
    unit = std::gcd(unit, prize.value);
    mean_moves += prize.moves / static_cast<double>(prizes.size());
  }
  // Every plan's value is a multiple of the unit.
  if (unit > 0)
    relaxation.bound = unit * static_cast<int64_t>(dual.bound() / static_cast<double>(unit) * (1 + 1e-12) + 1e-6);

  // Among prizes that are about as good a bargain, those with fewer moves come first.
  constexpr double kMovesShare = 0.02;
  IdVector<PrizeId, double> rank;
  for (size_t i = 0; i < prizes.size(); ++i) {
    const auto prize = relaxation.best_first.emplace_back(IdAt<PrizeId>(i));
    const double value = static_cast<double>(std::max<int64_t>(1, prizes[prize].value));
    rank.push_back(dual.CostOf(prize) / value + kMovesShare * prizes[prize].moves / mean_moves);
  }
  std::ranges::stable_sort(relaxation.best_first, {},
                           [&](PrizeId prize) { return std::pair(rank[prize], -prizes[prize].value); });
  return relaxation;
}

}  // namespace stowage::search
