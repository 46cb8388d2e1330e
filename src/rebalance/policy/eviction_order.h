#pragma once

#include <map>
#include <string>
#include <vector>

#include "cluster/cluster.h"

namespace stowage {

// Each key, when not reversed, puts first the pod that is cheapest to lose.
enum class OrderKey {
  kKoordPriority,
  kPriority,
  kQos,
  kKoordQos,
  kDeletionCost,
  kEvictionCost,
  kUsage,   // The heaviest user of its node.
  kAge,     // The newest.
  kExcess,  // The smallest pod that alone cures its node, then the largest of those that do not.
  kPreferNoEviction,
};

std::string_view NameOf(OrderKey key);

using ResourceWeights = std::map<std::string, int64_t, std::less<>>;

// A chain of keys: the first that differs decides, and then the name.
struct EvictionOrder {
  struct Link {
    OrderKey key{};
    bool reversed = false;
  };

  // Koordinator's chain, with `usage_key` in seventh place.
  static EvictionOrder Standard(OrderKey usage_key = OrderKey::kUsage);
  // The descheduler's order for the pods of one node.
  static EvictionOrder Descheduler();

  bool Uses(OrderKey key) const;

  std::vector<Link> chain;
  ResourceWeights weights = {{"cpu", 1}, {"memory", 1}};
};

// Reads names such as "priority" and "-age".
[[nodiscard]] Result<std::vector<EvictionOrder::Link>> ParseChain(const std::vector<std::string>& names);

// From 0 to 1000: the weighted share of its node that a pod uses.
int64_t UsageScore(const ResourceList& used, const ResourceList& allocatable, const ResourceWeights& weights);
// From 0 to 2, and above 1 where `used` covers `excess`.
double ExcessScore(double used, double excess);
double ExcessScore(const ResourceList& used, const ResourceList& excess, const ResourceWeights& weights);

struct RankedPod {
  PodId pod{};
  std::vector<double> keys;  // One for each link. Lower goes first.
};

// Ranks bound pods. Each key is computed once.
class PodRanker {
 public:
  // Both must outlive it.
  PodRanker(const Cluster& cluster, const EvictionOrder& order) : cluster_(cluster), order_(order) {}

  // `excess` is how far the pods' node is over its limits.
  std::vector<RankedPod> Rank(std::span<const PodId> pods, const ResourceList& excess = {}) const;
  // The name of the key that tells two ranked pods apart.
  std::string_view DecidedBy(const RankedPod& a, const RankedPod& b) const;
  // A pod's value for a key, for people. Empty where it has none.
  std::string Describe(PodId pod, OrderKey key, const ResourceList& excess) const;

 private:
  std::optional<double> ValueOf(const Pod& pod, OrderKey key, const ResourceList& excess) const;

  const Cluster& cluster_;
  const EvictionOrder& order_;
};

// The bound, unfinished pods, of one node if it is named.
[[nodiscard]] Result<std::vector<PodId>> BoundPods(const Cluster& cluster, std::string_view node);

bool NameComesFirst(const Pod& a, const Pod& b);

}  // namespace stowage
