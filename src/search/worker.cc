#include "search/worker.h"

#include <algorithm>
#include <cmath>

namespace stowage::search {
namespace {

constexpr int32_t kAnyMoves = std::numeric_limits<int32_t>::max();
// Ordering a plan with more moves than this costs so much that it is done only now and then.
constexpr int32_t kFewMoves = 200;
constexpr int kOrderTries = 8;

constexpr double kValueFirstUntil = 0.6;  // Of the whole search. After that, moves get most of the time.
constexpr int64_t kStalledAfter = 1000;   // Iterations with no new best.
// In moves.
constexpr double kFirstTemperature = 0.5;
constexpr double kLastTemperature = 0.2;

// How many iterations each kind of repair may take.
constexpr int64_t kBargainRepair = 300;
constexpr int64_t kShortestTradeRepair = 200;
constexpr int64_t kLongestTradeRepair = 20'000;
constexpr int64_t kHomecomingRepair = 30;
constexpr int64_t kRepackingRepair = 100;
constexpr int64_t kCircleRepair = 200;

}  // namespace

Worker::Worker(const Problem& problem, const Objective& objective, const Relaxation& relaxation, uint64_t seed)
    : problem_(problem),
      objective_(objective),
      relaxation_(relaxation),
      random_(seed),
      packing_(problem),
      mover_(packing_, random_, allowance_),
      sequencer_(problem, random_),
      selection_(objective),
      is_optimal_(relaxation.bound == 0) {
  auto size = static_cast<int64_t>(objective.prizes().size());
  for (const Problem::Node& node : problem.nodes) size += std::ssize(node.movable);
  patience_ = 5000 + 100 * size * size;
  Selection hoped_for(objective);
  for (const PrizeId prize : relaxation.best_first) {
    if (hoped_for.HasRoomFor(prize)) hoped_for.Toggle(prize);
  }
  objective.Foresee(hoped_for.won(), mover_);
}

void Worker::Run(Allowance allowance, double progress) {
  allowance_ = std::move(allowance);
  ordered_at_ = 0;
  const double temperature = kFirstTemperature + (kLastTemperature - kFirstTemperature) * progress;
  const double share_for_value = progress < kValueFirstUntil ? 0.8 : 0.1;
  may_lose_value_ = progress < kValueFirstUntil;
  if (!may_lose_value_ && selection_.value() < best_.score.value) Adopt(best_);
  int64_t spent_on_value = 0;
  while (!allowance_.IsUsedUp() && !IsOptimal() && !IsStalled()) {
    const int64_t before = spent();
    if (bargains_tried_ < relaxation_.best_first.size()) {
      WinNextBargain();
    } else if (best_.score.value < relaxation_.bound &&
               static_cast<double>(spent_on_value) <= share_for_value * static_cast<double>(before)) {
      SeekValue();
      spent_on_value += spent() - before;
    } else {
      SeekFewerMoves(temperature);
    }
    allowance_.Spend(1);
    stalled_for_ += spent() - before;
    if (spent() - ordered_at_ > packing_.moves()) RecordIfBest();
  }
  RecordIfBest();
}

void Worker::WinNextBargain() {
  const PrizeId prize = relaxation_.best_first[bargains_tried_++];
  if (bargains_tried_ == relaxation_.best_first.size()) objective_.Foresee({}, mover_);
  if (!selection_.HasRoomFor(prize)) return;
  const Trade trade{.won = {prize}};
  if (!Pack(trade, kBargainRepair, kAnyMoves) || !Keep(trade)) packing_.Undo();
}

void Worker::SeekValue() {
  // A trade that only keeps the value, or loses up to one prize's worth, may leave room for the next.
  const bool must_gain = random_.Chance(0.7);
  int64_t target = selection_.value() + (must_gain ? 1 : 0);
  if (!must_gain && may_lose_value_ && stalled_for_ > kStalledAfter && random_.Chance(0.3)) {
    const double mean = static_cast<double>(best_.score.value) / static_cast<double>(best_.won.size() + 1);
    target = std::min(target, best_.score.value - static_cast<int64_t>(random_.Fraction() * mean));
  }
  const std::optional<Trade> trade = selection_.Propose(target, false, random_, allowance_);
  if (!trade) return;
  // Most repairs are short, and a few very long.
  int64_t iterations = kShortestTradeRepair;
  while (must_gain && iterations < kLongestTradeRepair && random_.Chance(0.4)) iterations *= 2;
  if (Pack(*trade, iterations, kAnyMoves) && Keep(*trade)) return;
  packing_.Undo();
  selection_.OnFailure(*trade);
}

void Worker::SeekFewerMoves(double temperature) {
  const int32_t tolerated = packing_.moves() + static_cast<int32_t>(-temperature * std::log(1 - random_.Fraction()));
  Trade trade;
  bool is_packed = false;
  if (!random_.Chance(0.4) && mover_.SendOneHome()) {
    is_packed = mover_.Repair(kHomecomingRepair, tolerated + 2);
  } else if (!selection_.won().empty()) {
    // Winning the same prize again packs its pods another way.
    const PrizeId again = random_.OneOf(selection_.won());
    trade = {{again}, {again}};
    if (random_.Chance(0.6)) trade = selection_.Propose(selection_.value(), true, random_, allowance_).value_or(trade);
    is_packed = Pack(trade, kRepackingRepair, tolerated + 3);
  }
  int64_t gain = 0;
  for (const PrizeId prize : trade.won) gain += objective_.prizes()[prize].value;
  for (const PrizeId prize : trade.given_up) gain -= objective_.prizes()[prize].value;
  if (!is_packed || (gain == 0 && packing_.moves() > tolerated) || !Keep(trade)) packing_.Undo();
}

bool Worker::Pack(const Trade& trade, int64_t iterations, int32_t hopeless) {
  for (const PrizeId prize : trade.given_up) objective_.GiveUp(prize, mover_);
  return objective_.Win(trade.won, mover_) && mover_.Repair(iterations, hopeless);
}

bool Worker::Keep(const Trade& trade) {
  selection_.Make(trade);
  if (packing_.moves() <= kFewMoves && score().Beats(best_.score)) {
    if (!FindOrder()) {
      selection_.Make({trade.won, trade.given_up});
      return false;
    }
    if (score().Beats(best_.score)) Record();
  }
  packing_.Keep();
  return true;
}

void Worker::RecordIfBest() {
  if (!score().Beats(best_.score)) return;
  if (!FindOrder()) return Adopt(best_);
  packing_.Keep();
  if (score().Beats(best_.score)) Record();
}

// Where pods wait for each other in a circle, one of them stays where it was, and the packing is repaired.
bool Worker::FindOrder() {
  for (int tries = 0; tries < kOrderTries; ++tries) {
    allowance_.Spend(1 + packing_.moves() / 16);
    ordered_at_ = spent();
    if (sequencer_.Order(packing_)) return true;
    if (tries % 2 == 0) continue;
    std::vector<Step> stuck = sequencer_.Stuck();
    random_.Shuffle(stuck);
    if (std::ranges::none_of(stuck, [&](const Step& step) { return mover_.SendHome(step.shape, step.to); }) ||
        !mover_.Repair(kCircleRepair))
      break;
  }
  return false;
}

void Worker::Record() {
  best_ = {score(), selection_.won(), sequencer_.steps(), packing_.open()};
  stalled_for_ = 0;
  is_optimal_ = best_.score.value >= relaxation_.bound && best_.score.moves <= objective_.FewestMovesFor(best_.won);
}

void Worker::Adopt(const Solution& solution) {
  if (solution.score.Beats(best_.score)) stalled_for_ = 0;
  best_ = solution;
  packing_ = Packing(problem_);
  for (const Step& step : best_.steps) packing_.Make(step);
  for (size_t i = 0; i < problem_.nodes.size() && !best_.won.empty(); ++i)
    packing_.SetOpen(IdAt<NodeId>(i), best_.open.Has(IdAt<NodeId>(i)));
  packing_.Keep();
  selection_.Make({selection_.won(), best_.won});
}

}  // namespace stowage::search
