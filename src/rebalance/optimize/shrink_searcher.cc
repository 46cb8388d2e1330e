#include "rebalance/optimize/shrink_searcher.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "rebalance/optimize/pools.h"
#include "search/random.h"

namespace stowage {

ShrinkSearcher::ShrinkSearcher(ShrinkGoal& goal, MovePlanner& planner)
    : Searcher(goal, planner, goal.args()),
      shrink_(goal),
      args_(goal.args()),
      rules_(goal.pass(), args_),
      best_nodes_(cluster_.nodes().None()) {
  const PlanOptions& options = goal.pass().options();
  STOWAGE_ASSERT(args_.survive.empty() || options.search.engine);
  if (!args_.survive.empty()) survival_.emplace(*options.search.engine, args_.survive, options.now);
  for (const NodeId node : cluster_.nodes().all())
    is_priced_ = is_priced_ || PriceOf(cluster_.nodes()[node], args_.prices);
}

int64_t ShrinkSearcher::ValueOf(NodeId node) const {
  return std::llround(CostOf(cluster_.nodes()[node], args_.prices) * kValueOfUnitCost);
}

int64_t ShrinkSearcher::ValueOf(const NodeMask& nodes) const {
  int64_t value = 0;
  for (const NodeId node : nodes) value += ValueOf(node);
  return value;
}

std::string ShrinkSearcher::Describe(int64_t value) const {
  const double cost = static_cast<double>(value) / kValueOfUnitCost;
  return is_priced_ ? fmt::format("{:.2f} an hour", cost) : Counted(static_cast<size_t>(cost), "node");
}

NodeMask ShrinkSearcher::NodesOf(std::span<const search::PrizeId> prizes) const {
  NodeMask nodes = cluster_.nodes().None();
  for (const search::PrizeId prize : prizes) nodes.Add(candidates_[Index(prize)]);
  return nodes;
}

bool ShrinkSearcher::IsEmpty(NodeId node) const {
  return std::ranges::none_of(cluster_.PodsOn(node), [&](PodId pod) { return KeepsNodeInUse(cluster_.pod(pod)); });
}

std::unique_ptr<search::Objective> ShrinkSearcher::MakeObjective() {
  BuildModel({}, args_.headroom);
  const std::optional<int64_t>& cap = goal_.pass().policy().caps.per_node;
  candidates_.clear();
  std::vector<search::NodePrize> prizes;
  for (const NodeId node : cluster_.nodes().all()) {
    std::optional<std::string> why = rules_.WhyHeld(node);
    if (!why && ValueOf(node) == 0) why = "it costs nothing";
    if (!why) why = model_->WhyNeverEmpty(node);
    if (!why && cap && std::ssize(model_->MovableOn(node)) > *cap)
      why = fmt::format("it has more pods than maxNoOfPodsToEvictPerNode ({})", *cap);
    if (why) {
      held_[node] = std::move(*why);
    } else {
      candidates_.push_back(node);
      prizes.push_back({node, ValueOf(node)});
    }
  }
  // Later models have learnt things that are true only of some plans.
  if (!bound_) {
    const search::Problem loose = model_->WithoutPrecautions();
    bound_ = search::Relax(*search::FreeNodes(loose, prizes, rules_.LimitsFor(candidates_))).bound;
    FreeEmptyNodes();
  }
  return search::FreeNodes(model_->problem(), std::move(prizes), rules_.LimitsFor(candidates_));
}

void ShrinkSearcher::Begin(const NodeMask& freed) {
  BeginAttempt();
  shrink_.Close(freed);
  if (!steers_ && args_.may_cordon) replay_.SetCordoned(freed, true);
}

std::optional<std::string> ShrinkSearcher::Offer() {
  const NodeMask& freed = shrink_.closed();
  if (survival_ && freed.Any()) {
    const Instant started = Clock::now();
    std::set<std::string> names;
    for (const NodeId node : freed) names.insert(cluster_.nodes().NameOf(node));
    std::optional<std::string> why = survival_->WhyWorse(names);
    meter_.CountChecks(cluster_.nodes().size() + survival_->drills(), Clock::now() - started);
    if (why) return why;
  }
  if (OfferAttempt(ValueOf(freed))) best_nodes_ = freed;
  return std::nullopt;
}

void ShrinkSearcher::Try(const search::Solution& solution) {
  if (!steers_) return;
  NodeMask freed = NodesOf(solution.won);
  std::vector<WantedMove> moves = model_->MovesOf(solution.steps);
  for (bool is_first = true;; is_first = false) {
    Begin(freed);
    const std::vector<MissedMove> missed = replay_.Play(moves);
    if (is_first) Learn(missed);
    const NodeMask hoped_for = freed;
    for (const NodeId node : hoped_for) freed.Set(node, IsEmpty(node));
    if (freed == hoped_for) break;
    EndAttempt();
    std::erase_if(moves, [&](const WantedMove& move) {
      const NodeId from = *cluster_.NodeOf(move.pod);
      return hoped_for.Has(from) && !freed.Has(from);
    });
    DropIdleMoves(moves, freed);
  }
  if (has_misled_ && !survival_) FreeMore();
  Offer();
}

// Large pods first, since they are the hardest to place.
std::vector<WantedMove> ShrinkSearcher::MovesOff(const NodeMask& nodes) const {
  std::vector<std::pair<double, PodId>> sized;
  for (const NodeId node : nodes) {
    for (const PodId pod : model_->MovableOn(node)) {
      double size = 0;
      for (const PodResources::Amount& amount : cluster_.ClassOf(pod).resources.amounts) {
        const auto whole = static_cast<double>(cluster_.resources()[amount.resource].Allocatable(node));
        if (whole > 0) size = std::max(size, static_cast<double>(amount.requested) / whole);
      }
      sized.emplace_back(-size, pod);
    }
  }
  std::ranges::sort(sized);
  std::vector<WantedMove> moves;
  moves.reserve(sized.size());
  for (const auto& [size, pod] : sized) moves.push_back({pod});
  return moves;
}

std::optional<std::string> ShrinkSearcher::WhyStuck(std::span<const MissedMove> missed) const {
  if (missed.empty()) return std::nullopt;
  return fmt::format("{} would be stuck: {}", cluster_.pod(missed[0].move.pod).meta.Key(), *missed[0].refusal);
}

std::optional<std::string> ShrinkSearcher::WhyNotBeside(const NodeMask& freed, size_t moves, NodeId node) const {
  if (std::cmp_greater(moves + model_->MovableOn(node).size(), max_moves_))
    return "freeing it too would take more moves than are allowed";
  return rules_.WhyTooMany(freed, node);
}

std::optional<std::string> ShrinkSearcher::TryNodes(const NodeMask& nodes) {
  const std::vector<WantedMove> moves = MovesOff(nodes);
  Begin(nodes);
  if (std::optional<std::string> why = WhyStuck(replay_.Play(moves))) return why;
  // The last play is like the first, and is the one that is shown.
  if (const uint64_t draws = DrawsNeeded(); draws > 0) {
    for (uint64_t draw = 1; draw <= draws + 1; ++draw) {
      Begin(nodes);
      if (const auto why = WhyStuck(replay_.Play(moves, draw % (draws + 1))))
        return "as the scheduler may break ties, " + *why;
    }
  }
  return Offer();
}

void ShrinkSearcher::FreeEmptyNodes() {
  NodeMask empty = cluster_.nodes().None();
  for (const NodeId node : candidates_) empty.Set(node, IsEmpty(node) && !rules_.WhyTooMany(empty, node));
  if (TryNodes(empty)) TryNodes(cluster_.nodes().None());
  EndAttempt();
}

// The compact solution's nodes come first. Later rounds stray from that order more and more.
std::vector<NodeId> ShrinkSearcher::GrowthOrder(uint64_t round) const {
  const NodeMask hinted = NodesOf(compact_best_.won);
  search::Random random(MixHash(goal_.pass().options().search.seed, round));
  FlatMap<std::string_view, size_t> turns;  // An outage is easiest to survive if its domains shrink in step.
  std::vector<std::pair<double, NodeId>> ranked;
  for (const bool is_hinted : {true, false}) {
    for (const search::PrizeId prize : bargains_) {
      const NodeId node = candidates_[Index(prize)];
      if (hinted.Has(node) != is_hinted) continue;
      const size_t turn = turns[cluster_.nodes()[node].meta.labels.Value(args_.survive)]++;
      const double stray = static_cast<double>(round * bargains_.size()) * 0.1 * random.Fraction();
      ranked.emplace_back(model_->MovableOn(node).empty() ? -1 : static_cast<double>(turn) + stray, node);
    }
  }
  std::ranges::sort(ranked);
  std::vector<NodeId> order;
  order.reserve(ranked.size());
  for (const auto& [rank, node] : ranked) order.push_back(node);
  return order;
}

// A batch that fails is halved, so the first node that cannot go is found in a few tries.
void ShrinkSearcher::Grow(std::span<const NodeId> order) {
  NodeMask freed = cluster_.nodes().None();
  size_t freed_moves = 0;
  size_t batch = std::max<size_t>(1, compact_best_.won.size() / 2);
  bool has_just_grown = false;
  while (!order.empty()) {
    NodeMask nodes = freed;
    size_t moves = freed_moves;
    size_t taken = 0;
    std::optional<std::string> why;
    for (; taken < std::min(batch, order.size()) && !(why = WhyNotBeside(nodes, moves, order[taken])); ++taken) {
      nodes.Add(order[taken]);
      moves += model_->MovableOn(order[taken]).size();
    }
    if (taken > 0 && meter_.Used(4 * moves) >= 1) {
      if (taken == 1) return;
      batch = taken / 2;
      continue;
    }
    if (taken > 0) why = TryNodes(nodes);
    if (!why) {
      freed = nodes;
      freed_moves = moves;
      order = order.subspan(taken);
      if (has_just_grown) batch *= 2;
    } else if (taken > 1) {
      batch = taken / 2;
    } else {
      refused_[order[0]] = std::move(*why);
      order = order.subspan(1);
    }
    has_just_grown = freed == nodes && taken > 0;
    ReportProgress(best_);
  }
}

void ShrinkSearcher::FreeMore() {
  for (const NodeId node : candidates_) {
    const NodeMask freed = shrink_.closed();
    if (freed.Has(node) || goal_.pass().progress().filled().Has(node)) continue;
    if (IsOutOfTime()) return;
    std::optional<std::string> why = WhyNotBeside(freed, AttemptedMoves().size(), node);
    if (!why) {
      std::vector<WantedMove> moves = MovesOff(cluster_.nodes().Only(node));
      std::erase_if(moves, [&](const WantedMove& move) { return !cluster_.NodeOf(move.pod); });
      PlanBuilder::Savepoint savepoint(planner_.plan());
      shrink_.Close(freed | cluster_.nodes().Only(node));
      why = WhyStuck(replay_.Play(std::move(moves)));
      why ? shrink_.Close(freed) : savepoint.Commit();
    }
    if (why) refused_[node] = std::move(*why);
  }
}

ShrinkOutcome ShrinkSearcher::Run() {
  constexpr double kShareForHint = 0.25;
  constexpr double kShareForSearch = 0.97;
  constexpr uint64_t kMostRounds = 8;
  const bool grows = !steers_ || survival_;
  SearchCompactModel(grows ? kShareForHint : kShareForSearch);
  const uint64_t rounds = grows ? kMostRounds : has_misled_ ? 1 : 0;
  for (uint64_t round = 0; round < rounds && best_.value < compact_best_.score.value && !IsOutOfTime(); ++round)
    Grow(GrowthOrder(round));

  if (!IsAtBest()) {
    Begin(best_nodes_);
    RepeatBest();
  }
  if (!grows) FreeMore();
  NodeMask freed = shrink_.closed();
  for (const NodeId node : freed) freed.Set(node, IsEmpty(node));
  shrink_.Close(std::move(freed));
  SetConditions();
  ShrinkOutcome outcome = Outcome();
  CommitAttempt();
  return outcome;
}

}  // namespace stowage
