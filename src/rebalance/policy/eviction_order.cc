#include "rebalance/policy/eviction_order.h"

#include <algorithm>
#include <array>
#include <limits>
#include <tuple>

#include "base/text.h"
#include "rebalance/policy/pod_traits.h"
#include "rebalance/policy/pod_usage.h"

namespace stowage {
namespace {

constexpr std::array<std::string_view, 10> kOrderKeyNames = {
    "koord-priority", "priority", "qos", "koord-qos", "deletion-cost",
    "eviction-cost",  "usage",    "age", "excess",    "prefer-no-eviction"};

int64_t WeightOf(const ResourceWeights& weights, std::string_view resource) {
  const int64_t* weight = FindOrNull(weights, resource);
  return weight ? *weight : 0;
}

bool HighestGoesFirst(OrderKey key) {
  return key == OrderKey::kUsage || key == OrderKey::kExcess || key == OrderKey::kAge;
}

}  // namespace

std::string_view NameOf(OrderKey key) { return kOrderKeyNames.at(static_cast<size_t>(key)); }

EvictionOrder EvictionOrder::Standard(OrderKey usage_key) {
  using enum OrderKey;
  return {
      .chain = {
          {kKoordPriority}, {kPriority}, {kQos}, {kKoordQos}, {kDeletionCost}, {kEvictionCost}, {usage_key}, {kAge}}};
}

EvictionOrder EvictionOrder::Descheduler() {
  return {.chain = {{OrderKey::kPriority}, {OrderKey::kQos}, {OrderKey::kPreferNoEviction}}};
}

bool EvictionOrder::Uses(OrderKey key) const { return std::ranges::find(chain, key, &Link::key) != chain.end(); }

Result<std::vector<EvictionOrder::Link>> ParseChain(const std::vector<std::string>& names) {
  EvictionOrder order;
  for (const std::string& written : names) {
    std::string_view name = Trim(written);
    const bool reversed = name.starts_with('-');
    if (reversed) name.remove_prefix(1);
    const auto* found = std::ranges::find(kOrderKeyNames, name);
    if (found == kOrderKeyNames.end()) {
      return Fail(R"(unknown key "{}"{} The keys are {})", name, Suggest(name, kOrderKeyNames, "."),
                  Join(kOrderKeyNames, ", "));
    }
    const auto key = static_cast<OrderKey>(found - kOrderKeyNames.begin());
    if (order.Uses(key)) return Fail("the key {} comes twice; keep one", name);
    order.chain.push_back({key, reversed});
  }
  return order.chain;
}

int64_t UsageScore(const ResourceList& used, const ResourceList& allocatable, const ResourceWeights& weights) {
  __int128_t sum = 0;
  __int128_t total_weight = 0;
  for (const ResourceList::Entry& entry : used) {
    const int64_t weight = WeightOf(weights, entry.name);
    const int64_t capacity = allocatable.Amount(entry.name);
    if (capacity > 0) sum += __int128_t{1000} * std::min(entry.Amount(), capacity) / capacity * weight;
    total_weight += weight;
  }
  return total_weight == 0 ? 0 : static_cast<int64_t>(sum / total_weight);
}

double ExcessScore(double used, double excess) {
  const double ratio = used / excess;
  return ratio < 1 ? ratio : 1 + 1 / ratio;
}

double ExcessScore(const ResourceList& used, const ResourceList& excess, const ResourceWeights& weights) {
  double sum = 0;
  double total_weight = 0;
  for (const ResourceList::Entry& over : excess) {
    if (!used.Has(over.name) || over.Amount() == 0) continue;
    const auto weight = static_cast<double>(WeightOf(weights, over.name));
    sum += ExcessScore(static_cast<double>(used.Amount(over.name)), static_cast<double>(over.Amount())) * weight;
    total_weight += weight;
  }
  return total_weight == 0 ? 0 : sum / total_weight;
}

std::optional<double> PodRanker::ValueOf(const Pod& pod, OrderKey key, const ResourceList& excess) const {
  switch (key) {
    case OrderKey::kKoordPriority: return static_cast<double>(KoordPriorityOf(pod));
    case OrderKey::kPriority: return pod.Priority();
    case OrderKey::kQos: return static_cast<double>(QosOf(pod));
    case OrderKey::kKoordQos: return static_cast<double>(std::min(KoordQosOf(pod), KoordQos::kExclusive));
    case OrderKey::kDeletionCost: return DeletionCostOf(pod);
    case OrderKey::kEvictionCost: return EvictionCostOf(pod);
    case OrderKey::kPreferNoEviction: return PrefersNoEviction(pod) ? 1 : 0;
    case OrderKey::kAge:
      if (!pod.meta.created) return std::nullopt;
      return static_cast<double>(pod.meta.created->time_since_epoch().count());
    case OrderKey::kUsage:
    case OrderKey::kExcess: break;
  }
  const ResourceList* used = MeasuredUsage(cluster_.objects(), pod.meta.Key(), pod.node_name);
  if (!used) return std::nullopt;
  if (key == OrderKey::kExcess) return ExcessScore(*used, excess, order_.weights);
  const std::optional<NodeId> node = cluster_.nodes().Find(pod.node_name);
  return node ? static_cast<double>(UsageScore(*used, cluster_.nodes()[*node].allocatable, order_.weights)) : 0;
}

std::vector<RankedPod> PodRanker::Rank(std::span<const PodId> pods, const ResourceList& excess) const {
  constexpr double kLast = std::numeric_limits<double>::infinity();  // For no value, whichever way the key runs.
  std::vector<RankedPod> ranked;
  ranked.reserve(pods.size());
  for (const PodId pod : pods) {
    std::vector<double>& keys = ranked.emplace_back(RankedPod{pod}).keys;
    keys.reserve(order_.chain.size());
    for (const auto& [key, reversed] : order_.chain) {
      const std::optional<double> value = ValueOf(cluster_.pod(pod), key, excess);
      keys.push_back(!value ? kLast : HighestGoesFirst(key) != reversed ? -*value : *value);
    }
  }
  std::ranges::sort(ranked, [&](const RankedPod& a, const RankedPod& b) {
    return a.keys != b.keys ? a.keys < b.keys : NameComesFirst(cluster_.pod(a.pod), cluster_.pod(b.pod));
  });
  return ranked;
}

std::string_view PodRanker::DecidedBy(const RankedPod& a, const RankedPod& b) const {
  const auto link = static_cast<size_t>(std::ranges::mismatch(a.keys, b.keys).in1 - a.keys.begin());
  return link == a.keys.size() ? "name" : NameOf(order_.chain[link].key);
}

std::string PodRanker::Describe(PodId id, OrderKey key, const ResourceList& excess) const {
  const Pod& pod = cluster_.pod(id);
  const std::optional<double> value = ValueOf(pod, key, excess);
  if (!value) return {};
  switch (key) {
    case OrderKey::kKoordPriority: return std::string(NameOf(KoordPriorityOf(pod)));
    case OrderKey::kQos: return std::string(NameOf(QosOf(pod)));
    case OrderKey::kKoordQos: return std::string(NameOf(KoordQosOf(pod)));
    case OrderKey::kAge: return FormatTime(*pod.meta.created);
    case OrderKey::kExcess: return fmt::format("{:.3f}", *value);
    case OrderKey::kPreferNoEviction: return *value > 0 ? "yes" : "no";
    default: return fmt::format("{:.0f}", *value);
  }
}

Result<std::vector<PodId>> BoundPods(const Cluster& cluster, std::string_view node) {
  std::vector<PodId> pods = cluster.AllPods();
  std::erase_if(pods, [&](PodId id) {
    const Pod& pod = cluster.pod(id);
    return pod.node_name.empty() || pod.IsFinished() || (!node.empty() && pod.node_name != node);
  });
  if (node.empty() || !pods.empty() || cluster.nodes().Find(node)) return pods;
  std::vector<std::string_view> names;
  for (const NodeId each : cluster.nodes().all()) names.emplace_back(cluster.nodes().NameOf(each));
  if (names.empty()) return Fail(R"(there is no node "{}", nor any other, in the input)", node);
  return Fail(R"(there is no node "{}"{})", node, Suggest(node, names));
}

bool NameComesFirst(const Pod& a, const Pod& b) {
  return std::tie(a.meta.ns, a.meta.name) < std::tie(b.meta.ns, b.meta.name);
}

}  // namespace stowage
