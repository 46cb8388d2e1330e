#include "rebalance/strategies/spread_rule.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

namespace stowage {
namespace {

using PodsByDomain = std::map<Domain, std::vector<PodId>>;

PodsByDomain EvictablePodsOf(const Mandate& mandate, const SpreadRule& rule, const Topology& topology) {
  const Cluster& cluster = mandate.draft.cluster();
  PodsByDomain pods;
  for (const NodeId node : rule.nodes) pods[topology.DomainOf(node)];
  for (const ClassId id : cluster.classes().Candidates(rule.selector)) {
    const PodClass& each = cluster.classes()[id];
    if (each.ns != rule.ns || each.terminating || !rule.selector.Matches(each.labels)) continue;
    for (const auto& [pod, node] : each.placed) {
      if (mandate.draft.nodes().Has(node) && topology.labelled().Has(node) && !mandate.draft.WasEvicted(pod) &&
          !mandate.evictor.Protects(pod)) {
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

}  // namespace

SpreadRule SpreadRule::Of(const Draft& draft, const PodClass& pod, const SpreadConstraint& constraint) {
  const NodeTable& table = draft.cluster().nodes();
  NodeMask nodes = draft.nodes() & table.TopologyOf(constraint.topology_key).labelled();
  if (constraint.honors_node_affinity) nodes &= table.Allowed(*pod.spec->node_constraints);
  if (constraint.honors_taints) nodes -= table.Barred(*pod.spec->tolerations);
  return {pod.ns, constraint.topology_key, constraint.max_skew, constraint.SelectorFor(pod.labels), std::move(nodes)};
}

std::vector<PodId> PickToEvenOut(const Mandate& mandate, const SpreadRule& rule, bool needs_fit) {
  const Cluster& cluster = mandate.draft.cluster();
  const Topology& topology = cluster.nodes().TopologyOf(rule.topology_key);
  const PodsByDomain by_domain = EvictablePodsOf(mandate, rule, topology);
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
      ranked.emplace_back(RoughlyFits(cluster, id, roomy), !rules.RestrictsNodes() && rules.preferred.empty(),
                          cluster.pod(id).Priority(), id);
    }
    std::ranges::sort(ranked, std::greater());
    for (const auto& [fits, unpinned, priority, id] : std::span(ranked).first(std::min(surpluses[i], ranked.size()))) {
      if (fits || !needs_fit) picked.push_back(id);
    }
  }
  return picked;
}

}  // namespace stowage
