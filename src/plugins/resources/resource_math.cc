#include "plugins/resources/resource_math.h"

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <cmath>

#include "base/text.h"
#include "plugins/resources/resource_kernels.h"

namespace stowage {
namespace {

// It stops at the capacity.
int64_t UsedWith(int64_t request, int64_t used, int64_t capacity) {
  return request > capacity - used ? capacity : used + request;
}

int64_t WholePercents(int64_t part, int64_t whole) {
  if (part <= INT64_MAX / kMaxScore) return part * kMaxScore / whole;
  return static_cast<int64_t>(__int128_t{part} * kMaxScore / whole);
}

// Scores with `vector` where that is exact, and with `scalar` elsewhere.
template <class Vector, class Scalar>
void ScoreExactly(ResourceTerms terms, FastPaths fast_paths, const NodeMask& nodes, NodeScores& scores, Vector vector,
                  Scalar scalar) {
  const auto has_huge = [](const ResourceTerm& term) { return term.column->huge().Any(); };
  if (fast_paths.vectors && std::ranges::none_of(terms, has_huge)) return vector(nodes);
  NodeMask ordinary = fast_paths.vectors ? nodes : NodeMask(nodes.capacity());
  for (const ResourceTerm& term : terms) ordinary -= term.column->huge();
  vector(ordinary);
  for (const NodeId node : nodes - ordinary) scores.Add(node, scalar(node));
}

}  // namespace

int32_t FitScore(const FitStrategy& strategy, ResourceTerms terms, NodeId node) {
  using Kind = FitStrategy::Kind;
  int64_t sum = 0;
  int64_t weights = 0;
  for (const ResourceTerm& term : terms) {
    const int64_t capacity = term.column->Allocatable(node);
    if (capacity == 0) continue;
    const int64_t used = UsedWith(term.request, term.column->Scored(node), capacity);
    int64_t score = WholePercents(strategy.kind == Kind::kLeastAllocated ? capacity - used : used, capacity);
    if (strategy.kind == Kind::kRequestedToCapacityRatio) {
      score = static_cast<int64_t>(strategy.score_by_percent.at(score));
      if (score == 0) continue;
    }
    sum += score * term.weight;
    weights += term.weight;
  }
  if (weights == 0) return 0;
  return static_cast<int32_t>(strategy.kind == Kind::kRequestedToCapacityRatio ? (2 * sum + weights) / (2 * weights)
                                                                               : sum / weights);
}

int32_t BalanceScore(ResourceTerms terms, NodeId node) {
  boost::container::small_vector<double, 4> fractions;
  double total = 0;
  for (const ResourceTerm& term : terms) {
    const int64_t capacity = term.column->Allocatable(node);
    if (capacity == 0) continue;
    const auto used = static_cast<double>(UsedWith(term.request, term.column->Requested(node), capacity));
    total += fractions.emplace_back(used / static_cast<double>(capacity));
  }
  const auto count = static_cast<double>(fractions.size());
  double deviation = fractions.size() == 2 ? std::abs((fractions[0] - fractions[1]) / 2) : 0;
  if (fractions.size() > 2) {
    double squares = 0;
    for (const double fraction : fractions) squares += (fraction - total / count) * (fraction - total / count);
    deviation = std::sqrt(squares / count);
  }
  return static_cast<int32_t>((1 - deviation) * kMaxScore);
}

int32_t BalanceChangeScore(ResourceTerms terms, NodeId node) {
  boost::container::small_vector<ResourceTerm, 4> idle;
  for (const ResourceTerm& term : terms) idle.push_back({term.column});
  return BalanceChange(BalanceScore({idle.data(), idle.size()}, node), BalanceScore(terms, node));
}

void KeepNodesWithRoom(ResourceTerms terms, FastPaths fast_paths, NodeMask& nodes) {
  if (fast_paths.vectors) return kernels::KeepNodesWithRoom(terms, nodes);
  for (const NodeId node : nodes) {
    const auto lacks = [&](const ResourceTerm& term) { return term.column->Free(node) < term.request; };
    if (std::ranges::any_of(terms, lacks)) nodes.Remove(node);
  }
}

void AddFitScores(const FitStrategy& strategy, ResourceTerms terms, FastPaths fast_paths, const NodeMask& nodes,
                  NodeScores& scores) {
  ScoreExactly(
      terms, fast_paths, nodes, scores,
      [&](const NodeMask& some) { kernels::AddFitScores(strategy, terms, some, scores); },
      [&](NodeId node) { return FitScore(strategy, terms, node); });
}

void AddBalanceScores(ResourceTerms terms, FastPaths fast_paths, const NodeMask& nodes, NodeScores& scores) {
  ScoreExactly(
      terms, fast_paths, nodes, scores, [&](const NodeMask& some) { kernels::AddBalanceScores(terms, some, scores); },
      [&](NodeId node) { return BalanceScore(terms, node); });
}

void AddBalanceChangeScores(ResourceTerms terms, FastPaths fast_paths, const NodeMask& nodes, NodeScores& scores) {
  ScoreExactly(
      terms, fast_paths, nodes, scores,
      [&](const NodeMask& some) { kernels::AddBalanceChangeScores(terms, some, scores); },
      [&](NodeId node) { return BalanceChangeScore(terms, node); });
}

ScoredResources::ScoredResources(Field list, int64_t highest_weight, const ResourceColumns& columns)
    : columns_(columns) {
  constexpr std::string_view kStandard[] = {kCpu, kMemory, kEphemeralStorage};
  for (const Field entry : list.Items()) {
    const std::string_view name = entry["name"].Required().Text();
    if (!IsValidResourceName(name)) {
      entry["name"].Reject("unknown resource \"{}\"{}", name,
                           Suggest(name, kStandard, "; use cpu, memory, or a name with a domain"));
      return;
    }
    resources_.push_back(
        {columns.IdOf(name), std::max<int64_t>(1, entry["weight"].Int(0, highest_weight).value_or(1))});
  }
  if (resources_.empty()) resources_ = {{ResourceId::kCpu, 1}, {ResourceId::kMemory, 1}};
}

ResourceTerms ScoredResources::For(const PodResources& resources, int64_t PodResources::Amount::* request) {
  terms_.clear();
  for (const auto& [resource, weight] : resources_) {
    const int64_t amount = resources.Of(resource).*request;
    if (resource == ResourceId::kPods || (resource > ResourceId::kEphemeralStorage && amount == 0)) continue;
    terms_.push_back({&columns_[resource], amount, weight});
  }
  return terms_;
}

}  // namespace stowage
