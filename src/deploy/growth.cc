#include "deploy/growth.h"

#include <algorithm>
#include <map>

#include "base/text.h"
#include "controllers/node_copies.h"
#include "controllers/node_selection.h"
#include "model/node_pool.h"

namespace stowage {
namespace {

constexpr size_t kMostModels = 32;
constexpr int64_t kMostGrowth = 20'000;

// The memory of one instance type differs a little from node to node.
bool IsSameKindOfNode(const Node& a, const Node& b) {
  return PoolOf(a) == PoolOf(b) && InstanceTypeOf(a) == InstanceTypeOf(b) &&
         (!InstanceTypeOf(a).empty() || a.allocatable == b.allocatable) &&
         CopyOfNode(a, [](const std::string&) { return false; }).taints ==
             CopyOfNode(b, [](const std::string&) { return false; }).taints;
}

class GrowthSearch {
 public:
  using Counts = std::vector<int64_t>;  // By model.

  GrowthSearch(const std::vector<std::string>& models, const CountHomeless& count_homeless)
      : models_(models), count_homeless_(count_homeless) {}

  Result<std::vector<WhatIf::NewNodes>> Run() {
    const int64_t enough = Double();
    Counts counts = Evenly(Least(enough, [&](int64_t total) { return Evenly(total); }));
    do {
      for (size_t model = counts.size(); model-- > 0;) {
        const auto with = [&](int64_t count) { return Changed(counts, model, count - counts[model]); };
        if (counts[model] > 0 && IsEnough(with(counts[model] - 1))) counts[model] = Least(counts[model] - 1, with);
      }
    } while (TradeTwoForOne(counts));
    if (error_) return Fail(*error_);
    return AsNodes(counts);
  }

 private:
  static Counts Changed(Counts counts, size_t model, int64_t change) {
    counts[model] += change;
    return counts;
  }

  Counts Evenly(int64_t total) const {
    Counts counts(models_.size(), total / std::ssize(models_));
    for (int64_t i = 0; i < total % std::ssize(models_); ++i) ++counts[i];
    return counts;
  }

  std::vector<WhatIf::NewNodes> AsNodes(const Counts& counts) const {
    std::vector<WhatIf::NewNodes> nodes;
    for (size_t i = 0; i < counts.size(); ++i) {
      if (counts[i] > 0) nodes.push_back({counts[i], models_[i]});
    }
    return nodes;
  }

  // After an error it gives 0, which soon ends the search.
  size_t Homeless(const Counts& counts) {
    const auto [entry, is_new] = known_.try_emplace(counts);
    if (!is_new || error_) return entry->second;
    const Result<size_t> homeless = count_homeless_(AsNodes(counts));
    if (!homeless) error_ = homeless.error();
    return entry->second = homeless.value_or(0);
  }
  bool IsEnough(const Counts& counts) { return Homeless(counts) <= fewest_homeless_; }

  // A gang gains nothing until all of it fits, so it goes on until each pod that is left has been offered a new node.
  int64_t Double() {
    int64_t enough = 0;
    fewest_homeless_ = Homeless(Evenly(0));
    for (int64_t each = 1; fewest_homeless_ > 0 && each * std::ssize(models_) <= kMostGrowth; each *= 2) {
      const size_t homeless = Homeless(Evenly(each * std::ssize(models_)));
      if (homeless < fewest_homeless_) {
        fewest_homeless_ = homeless;
        enough = each;
      } else if (std::cmp_greater_equal(each - enough, fewest_homeless_)) {
        break;
      }
    }
    return enough * std::ssize(models_);
  }

  // The least number, up to one that is known to be `enough`, whose counts are.
  template <class CountsFor>
  int64_t Least(int64_t enough, CountsFor counts_for) {
    for (int64_t too_few = -1; enough - too_few > 1;) {
      const int64_t middle = (too_few + enough) / 2;
      (IsEnough(counts_for(middle)) ? enough : too_few) = middle;
    }
    return enough;
  }

  // One large node, or one in the right zone, may do the work of two.
  bool TradeTwoForOne(Counts& counts) {
    constexpr int kMostTries = 200;
    for (size_t gains = 0; gains < counts.size(); ++gains) {
      for (size_t first = 0; first < counts.size(); ++first) {
        for (size_t second = first; second < counts.size(); ++second) {
          const Counts traded = Changed(Changed(Changed(counts, gains, 1), first, -1), second, -1);
          if (gains == first || gains == second || std::ranges::min(traded) < 0) continue;
          if (++trades_tried_ > kMostTries) return false;
          if (!IsEnough(traded)) continue;
          counts = traded;
          return true;
        }
      }
    }
    return false;
  }

  const std::vector<std::string>& models_;
  const CountHomeless& count_homeless_;
  std::map<Counts, size_t> known_;
  size_t fewest_homeless_ = 0;
  int trades_tried_ = 0;
  std::optional<Error> error_;
};

}  // namespace

Result<std::vector<std::string>> ModelsForGrowth(const std::vector<Node>& nodes, const std::vector<std::string>& like) {
  std::vector<const Node*> all;
  all.reserve(nodes.size());
  for (const Node& node : nodes) all.push_back(&node);
  std::vector<const Node*> models;
  const auto add = [&](const Node* node) {
    const auto stands_for_it = [&](const Node* model) {
      return model->meta.labels.Value(kZoneLabel) == node->meta.labels.Value(kZoneLabel) &&
             IsSameKindOfNode(*model, *node);
    };
    if (models.size() <= kMostModels && std::ranges::none_of(models, stands_for_it)) models.push_back(node);
  };
  for (const std::string& each : like) {
    STOWAGE_ASSIGN(const std::vector<const Node*> selected, SelectNodes(all, "--like", {each}));
    std::ranges::for_each(selected, add);
    for (const Node* node : all) {
      if (IsCalled(*selected[0], each) && IsSameKindOfNode(*selected[0], *node)) add(node);
    }
  }
  if (models.size() > kMostModels)
    return Fail("--like matches over {} kinds of node, counting each zone; name one pool or one node", kMostModels);
  std::vector<std::string> names;
  names.reserve(models.size());
  for (const Node* model : models) names.push_back(model->meta.name);
  return names;
}

Result<std::vector<WhatIf::NewNodes>> FewestNewNodes(const std::vector<std::string>& models,
                                                     const CountHomeless& count_homeless) {
  return GrowthSearch(models, count_homeless).Run();
}

}  // namespace stowage
