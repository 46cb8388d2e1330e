#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "base/text.h"
#include "rebalance/descheduler/plugins.h"

namespace stowage {
namespace {

// One topology spread constraint as it holds for one pod.
struct SpreadRule {
  bool operator==(const SpreadRule&) const = default;

  std::string ns;
  std::string topology_key;
  int32_t max_skew = 1;
  Selector selector;
  NodeMask nodes;  // Those whose domains count.
};

SpreadRule SpreadRuleOf(const Pass& pass, const PodClass& pod, const SpreadConstraint& constraint) {
  const NodeTable& table = pass.cluster().nodes();
  NodeMask nodes = pass.nodes() & table.TopologyOf(constraint.topology_key).labelled();
  if (constraint.honors_node_affinity) nodes &= table.Allowed(*pod.spec->node_constraints);
  if (constraint.honors_taints) nodes -= table.Barred(*pod.spec->tolerations);
  return {pod.ns, constraint.topology_key, constraint.max_skew, constraint.SelectorFor(pod.labels), std::move(nodes)};
}

using PodsByDomain = std::map<Domain, std::vector<PodId>>;

PodsByDomain EvictablePodsOf(const StrategyContext& context, const SpreadRule& rule, const Topology& topology) {
  const Cluster& cluster = context.pass.cluster();
  PodsByDomain pods;
  for (const NodeId node : rule.nodes) pods[topology.DomainOf(node)];
  for (const ClassId id : cluster.classes().Candidates({rule.selector, {rule.ns}})) {
    const PodClass& each = cluster.classes()[id];
    if (each.ns != rule.ns || each.terminating || !rule.selector.Matches(each.labels)) continue;
    for (const auto& [pod, node] : each.placed) {
      if (context.pass.nodes().Has(node) && topology.labelled().Has(node) && !context.pass.progress().WasEvicted(pod) &&
          !context.evictor.Filter(pod)) {
        pods[topology.DomainOf(node)].push_back(pod);
      }
    }
  }
  return pods;
}

// How many pods each domain gives up, walking in from the fullest and the emptiest. `sizes` rise.
std::vector<size_t> Surpluses(std::vector<double> sizes, double mean, double max_skew) {
  std::vector<size_t> surpluses(sizes.size());
  for (size_t small = 0, big = sizes.size() - 1; small < big;) {
    if (sizes[big] <= mean) --big;
    const double moved =
        std::ceil(std::min({sizes[big] - mean, mean - sizes[small], (sizes[big] - sizes[small] - max_skew) / 2}));
    if (moved <= 0) {
      ++small;
      continue;
    }
    sizes[big] -= moved;
    sizes[small] += moved;
    surpluses[big] += static_cast<size_t>(moved);
  }
  return surpluses;
}

// The pods that even out a rule's domains, with no regard to any other rule.
std::vector<PodId> PickToEvenOut(const StrategyContext& context, const SpreadRule& rule, bool needs_fit) {
  const Cluster& cluster = context.pass.cluster();
  const Topology& topology = cluster.nodes().TopologyOf(rule.topology_key);
  const PodsByDomain by_domain = EvictablePodsOf(context, rule, topology);
  if (by_domain.empty()) return {};
  std::vector<std::pair<Domain, std::vector<PodId>>> domains(by_domain.begin(), by_domain.end());
  std::ranges::stable_sort(domains, {}, [](const auto& domain) { return domain.second.size(); });

  std::vector<double> sizes;
  double total = 0;
  for (const auto& [domain, pods] : domains) total += sizes.emplace_back(pods.size());
  const double mean = total / static_cast<double>(sizes.size());
  NodeMask roomy = cluster.nodes().None();
  for (size_t i = 0; sizes[i] < mean; ++i) topology.AddNodesOf(domains[i].first, roomy);
  roomy &= rule.nodes;

  std::vector<PodId> picked;
  const std::vector<size_t> surpluses = Surpluses(sizes, mean, rule.max_skew);
  for (size_t i = 0; i < domains.size(); ++i) {
    if (surpluses[i] == 0) continue;
    std::vector<std::tuple<bool, bool, int32_t, PodId>> ranked;  // The highest go first.
    for (const PodId id : domains[i].second) {
      const NodeConstraints& rules = *cluster.pod(id).spec->node_constraints;
      ranked.emplace_back(NodeFit(cluster, id, roomy), !rules.RestrictsNodes() && rules.preferred.empty(),
                          cluster.pod(id).Priority(), id);
    }
    std::ranges::sort(ranked, std::greater());
    for (const auto& [fits, unpinned, priority, id] : std::span(ranked).first(std::min(surpluses[i], ranked.size()))) {
      if (fits || !needs_fit) picked.push_back(id);
    }
  }
  return picked;
}

}  // namespace

// Evens out each constraint on its own.
void Deschedule(DeschedulerPlugin& plugin, const TopologySpreadArgs& args) {
  const Cluster& cluster = plugin.cluster();
  FlatMap<std::string, std::vector<SpreadRule>> seen;  // By selector.
  FlatMap<PodId, std::string> picked;
  for (const PodClass& each : cluster.classes().all()) {
    if (each.placed.empty() || !args.scope.Covers(cluster.pod(each.placed[0].pod))) continue;
    for (const SpreadConstraint& constraint : each.spec->spread) {
      if (!args.Minds(constraint) || plugin.pass().IsCancelled()) continue;
      SpreadRule rule = SpreadRuleOf(plugin.pass(), each, constraint);
      std::vector<SpreadRule>& alike = seen[rule.selector.ToString()];
      if (Contains(alike, rule)) continue;
      for (const PodId pod : PickToEvenOut(plugin.context(), rule, args.needs_fit))
        picked.emplace(pod, rule.topology_key);
      alike.push_back(std::move(rule));
    }
  }
  plugin.EvictRunning(args.scope, [&](PodId pod) {
    const std::string* key = FindOrNull(picked, pod);
    return key ? std::optional("skews the spread over " + *key) : std::nullopt;
  });
}

}  // namespace stowage
