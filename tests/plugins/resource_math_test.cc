#include <hwy/targets.h>

#include <random>

#include "plugins/resources/resource_estimates.h"
#include "plugins/resources/resource_math.h"
#include "support/test_cluster.h"

namespace stowage::test {
namespace {

// Round figures land exactly on score boundaries, and figures beside the largest exact capacity test its bound.
int64_t TrickyAmount(std::mt19937_64& random) {
  const auto below = [&](int64_t bound) { return static_cast<int64_t>(random() % bound); };
  const int64_t scales[] = {
      0, 1, 100, int64_t{1} << 20, 1'000'000'007, ResourceArrays::kHugeCapacity / 100, INT64_MAX / 200};
  return scales[below(std::ssize(scales))] * below(101) + (below(4) == 0 ? below(3) : 0);
}

std::vector<int32_t> AllResourceAnswers(const NodeTable& nodes, ResourceTerms terms, FastPaths fast_paths) {
  std::vector<int32_t> answers;
  const auto record = [&](const auto& score) {
    ScoreColumn column(nodes.capacity());
    NodeScores scores(column);
    scores.set_weight(3);
    score(scores);
    answers.insert(answers.end(), column.begin(), column.end());
  };
  for (const auto kind : {FitStrategy::Kind::kLeastAllocated, FitStrategy::Kind::kMostAllocated,
                          FitStrategy::Kind::kRequestedToCapacityRatio}) {
    FitStrategy strategy{kind};
    for (size_t percent = 0; percent <= 100; ++percent)
      strategy.score_by_percent.at(percent) = static_cast<double>(percent * 7 % 101);
    record([&](NodeScores& scores) { AddFitScores(strategy, terms, fast_paths, nodes.all(), scores); });
  }
  record([&](NodeScores& scores) { AddBalanceScores(terms, fast_paths, nodes.all(), scores); });
  record([&](NodeScores& scores) { AddBalanceChangeScores(terms, fast_paths, nodes.all(), scores); });
  NodeMask roomy = nodes.all();
  KeepNodesWithRoom(terms, fast_paths, roomy);
  record([&](NodeScores& scores) { scores.Add(roomy, 1); });
  return answers;
}

TEST(ResourceMath, VectorsEqualScalarsOnEveryInstructionSet) {
  std::mt19937_64 random(1);
  const char* names[] = {"x/a", "x/b", "x/c", "x/d"};
  std::vector<Node> listed(700);
  for (size_t i = 0; i < listed.size(); ++i) {
    listed[i].meta.name = std::to_string(i);
    for (const char* name : names) listed[i].allocatable[name] = Quantity::FromUnits(TrickyAmount(random));
  }
  const NodeTable nodes(listed);
  ResourceColumns columns(nodes);
  for (const NodeId node : nodes.all()) {
    for (const char* name : names) {
      const int64_t used = nodes[node].allocatable.Amount(name) / 100 * static_cast<int64_t>(random() % 110);
      columns.Add(node, {.amounts = {{columns.IdOf(name), used, used}}}, 1);
    }
  }
  for (size_t round = 0; round < 16; ++round) {
    std::vector<ResourceTerm> terms;
    for (size_t i = 0; i <= round % 4; ++i) {
      terms.push_back({&columns[columns.IdOf(names[i])], round < 4 ? 0 : TrickyAmount(random),
                       1 + static_cast<int64_t>(random() % 100)});
    }
    const std::vector<int32_t> expected = AllResourceAnswers(nodes, terms, FastPaths::Plain());
    for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
      hwy::SetSupportedTargetsForTest(target);
      EXPECT_EQ(AllResourceAnswers(nodes, terms, {}), expected) << hwy::TargetName(target) << ", round " << round;
    }
    hwy::SetSupportedTargetsForTest(0);
  }
}

// Nodes of a few sizes, used in round figures or in any, so that many shares are on or beside a whole percent.
class EstimatedFleet {
 public:
  EstimatedFleet(uint64_t seed, bool scores_requests)
      : random_(seed), unit_(int64_t{1} << Below(44)), nodes_(MakeNodes()), columns_(nodes_) {
    for (const NodeId node : nodes_.all()) {
      for (const char* name : kNames) {
        const int64_t capacity = nodes_[node].allocatable.Amount(name);
        const int64_t requested = AmountUpTo(capacity + capacity / 10);
        const int64_t scored = scores_requests ? requested : AmountUpTo(capacity);
        columns_.Add(node, {.amounts = {{columns_.IdOf(name), requested, scored}}}, 1);
      }
    }
  }

  const NodeMask& all() const { return nodes_.all(); }
  std::vector<ResourceTerm> Terms(size_t count) {
    std::vector<ResourceTerm> terms;
    const int64_t largest = unit_ * (100 << Below(8));
    for (const char* name : std::span(kNames).first(count))
      terms.push_back({&columns_[columns_.IdOf(name)], AmountUpTo(largest), 1 + Below(6)});
    return terms;
  }

 private:
  static constexpr std::array kNames = {"x/a", "x/b", "x/c"};

  int64_t Below(int64_t bound) { return static_cast<int64_t>(random_() % bound); }
  int64_t AmountUpTo(int64_t most) {
    return Below(2) == 0 ? Below(most) : std::max<int64_t>(0, most / 100 * Below(101) + Below(3) - 1);
  }
  std::vector<Node> MakeNodes() {
    std::vector<Node> nodes(500);
    for (size_t i = 0; i < nodes.size(); ++i) {
      nodes[i].meta.name = std::to_string(i);
      for (const char* name : kNames)
        nodes[i].allocatable[name] = Quantity::FromUnits(unit_ * 1000 * (1 + Below(40)) + Below(2) * Below(unit_));
    }
    return nodes;
  }

  std::mt19937_64 random_;
  int64_t unit_;
  NodeTable nodes_;
  ResourceColumns columns_;
};

struct EstimateTally {
  size_t sure = 0;
  size_t too_high = 0;

  void Check(const NodeMask& nodes, const ResourceFormula& formula) {
    ScoreColumn estimated(nodes.capacity()), exact(nodes.capacity());
    NodeMask unsure(nodes.capacity());
    if (!EstimateResourceScores(formula, nodes, estimated, unsure)) return;
    NodeScores scores(exact);
    scores.set_weight(formula.fit_weight);
    if (!formula.fit.empty()) AddFitScores(*formula.fit_strategy, formula.fit, FastPaths::Plain(), nodes, scores);
    scores.set_weight(formula.balance_weight);
    if (!formula.balance.empty())
      (formula.balance_before ? AddBalanceChangeScores : AddBalanceScores)(formula.balance, FastPaths::Plain(), nodes,
                                                                           scores);
    for (const NodeId node : nodes) {
      const int excess = estimated[Index(node)] - exact[Index(node)];
      ASSERT_TRUE(unsure.Has(node) ? excess >= 0 : excess == 0) << "node " << Index(node) << " is off by " << excess;
      ASSERT_EQ(formula.TotalOf(node), exact[Index(node)]);
      too_high += excess > 0 ? 1 : 0;
    }
    sure += (nodes - unsure).Count();
  }
};

ScoreColumn BalanceBefore(std::vector<ResourceTerm> terms, const NodeMask& nodes) {
  for (ResourceTerm& term : terms) term.request = 0;
  ScoreColumn column(nodes.capacity());
  NodeScores scores(column);
  AddBalanceScores(terms, FastPaths::Plain(), nodes, scores);
  return column;
}

TEST(ResourceMath, EstimatesAreNeverLowAndAreExactWhereSure) {
  EstimateTally tally;
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    for (uint64_t seed = 0; seed < 8; ++seed) {
      SCOPED_TRACE(fmt::format("{}, seed {}", hwy::TargetName(target), seed));
      EstimatedFleet fleet(seed + static_cast<uint64_t>(target), seed % 2 == 0);
      const NodeMask& nodes = fleet.all();
      for (size_t round = 0; round < 8; ++round) {
        // Half of the rounds have the usual two terms of one weight.
        std::vector<ResourceTerm> fit = fleet.Terms(round % 2 == 0 ? 2 : round / 2);
        if (round % 2 == 0) fit[1].weight = fit[0].weight;
        const std::vector<ResourceTerm> balance = round % 4 == 0 ? fit : fleet.Terms(2);
        const ScoreColumn before = BalanceBefore(balance, nodes);
        tally.Check(nodes, {.balance = balance, .balance_weight = 2});
        for (const auto kind : {FitStrategy::Kind::kLeastAllocated, FitStrategy::Kind::kMostAllocated}) {
          const FitStrategy strategy{kind};
          tally.Check(nodes, {&strategy, fit, 3});
          tally.Check(nodes, {&strategy, fit, 3, balance, 2});
          tally.Check(nodes, {&strategy, fit, 1, balance, 5, &before});
        }
      }
    }
  }
  hwy::SetSupportedTargetsForTest(0);
  EXPECT_GT(tally.sure, 10'000U);
  EXPECT_GT(tally.too_high, 100U) << "the figures no longer test the boundaries";
}

// There a double cannot tell a share from the whole percent beside it, and no other rounding hides that.
TEST(ResourceMath, EstimatesHoldOneUnitFromAWholePercentOfAHugeNode) {
  constexpr int64_t kPercent = int64_t{1} << 55;
  std::vector<Node> fleet(size_t{3} * 99);
  for (size_t i = 0; i < fleet.size(); ++i) {
    fleet[i].meta.name = fmt::format("{:03}", i);
    fleet[i].allocatable[kMemory] = Quantity::FromUnits(100 * kPercent);
  }
  const NodeTable nodes(std::move(fleet));
  ResourceColumns columns(nodes);
  for (const NodeId node : nodes.all()) {
    const auto number = static_cast<int64_t>(Index(node));
    const int64_t used = (number / 3 + 1) * kPercent + number % 3 - 1;
    columns.Add(node, {.amounts = {{ResourceId::kMemory, used, used}}}, 1);
  }
  const std::vector<ResourceTerm> fit(2, {&columns[ResourceId::kMemory], 0, 1});
  EstimateTally tally;
  for (const auto kind : {FitStrategy::Kind::kLeastAllocated, FitStrategy::Kind::kMostAllocated}) {
    const FitStrategy strategy{kind};
    tally.Check(nodes.all(), {&strategy, fit, 1});
  }
  EXPECT_GT(tally.too_high, 0U);
}

}  // namespace
}  // namespace stowage::test
