#pragma once

#include <array>
#include <span>

#include "cluster/fast_paths.h"
#include "cluster/resource_columns.h"
#include "framework/node_scores.h"
#include "syntax/field.h"

// The arithmetic of the two NodeResources plugins. resource_math.cc states each rule for one node, exactly;
// resource_kernels.cc gives the same answers for eight nodes at a time.
namespace stowage {

struct ResourceTerm {
  const ResourceColumn* column = nullptr;
  int64_t request = 0;
  int64_t weight = 1;
};

using ResourceTerms = std::span<const ResourceTerm>;

struct FitStrategy {
  enum class Kind { kLeastAllocated, kMostAllocated, kRequestedToCapacityRatio };

  Kind kind = Kind::kLeastAllocated;
  std::array<double, kMaxScore + 1> score_by_percent{};  // For the ratio.
};

int32_t FitScore(const FitStrategy& strategy, ResourceTerms terms, NodeId node);
int32_t BalanceScore(ResourceTerms terms, NodeId node);
int32_t BalanceChangeScore(ResourceTerms terms, NodeId node);

// Keeps the nodes that have every request free.
void KeepNodesWithRoom(ResourceTerms terms, FastPaths fast_paths, NodeMask& nodes);
void AddFitScores(const FitStrategy& strategy, ResourceTerms terms, FastPaths fast_paths, const NodeMask& nodes,
                  NodeScores& scores);
void AddBalanceScores(ResourceTerms terms, FastPaths fast_paths, const NodeMask& nodes, NodeScores& scores);

// Scores how the requests change a node's balance: this much, plus half of what its balance score gains.
inline constexpr int32_t kUnchangedBalanceScore = 75;
inline int32_t BalanceChange(int32_t before, int32_t after) {
  return (2 * kUnchangedBalanceScore + after - before) / 2;
}
void AddBalanceChangeScores(ResourceTerms terms, FastPaths fast_paths, const NodeMask& nodes, NodeScores& scores);

// The resources that a plugin's args name for scoring.
class ScoredResources {
 public:
  // CPU and memory where `list` is empty.
  ScoredResources(Field list, int64_t highest_weight, const ResourceColumns& columns);

  // The pod's terms, valid until the next call. An extended resource counts only for a pod that requests it.
  ResourceTerms For(const PodResources& resources, int64_t PodResources::Amount::* request);

 private:
  struct Weighted {
    ResourceId resource;
    int64_t weight;
  };

  const ResourceColumns& columns_;
  std::vector<Weighted> resources_;
  std::vector<ResourceTerm> terms_;
};

}  // namespace stowage
