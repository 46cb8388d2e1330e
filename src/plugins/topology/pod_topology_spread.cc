#include "plugins/topology/pod_topology_spread.h"

#include <algorithm>
#include <cmath>

#include "cluster/pod_counts.h"
#include "decode/common.h"

namespace stowage {
namespace {

// Upstream counts no pod for an empty selector.
PodSelector PeerSelector(const PodClass& pod, const Selector& selector) {
  return {selector.SelectsEverything() ? Selector::Nothing() : selector, {pod.ns}};
}

PodQuery PeersOf(const PodClass& pod, const Selector& selector) {
  PodQuery peers = PodQuery::Of(PeerSelector(pod, selector));
  peers.skips_terminating = true;
  return peers;
}

}  // namespace

PluginInputs PodTopologySpread::Inputs() {
  // Default constraints select a pod's peers as these do. Most updates of a workload are to its status.
  const auto comes_or_goes = [](const Object* before, const Object* after) { return !before || !after; };
  PluginInputs inputs{.watches = {{&BuiltInKind("Service")}}};
  for (const std::string_view kind : {"ReplicationController", "ReplicaSet", "StatefulSet"}) {
    inputs.watches.push_back({.kind = &BuiltInKind(kind), .may_help = comes_or_goes});
  }
  return inputs;
}

PodTopologySpread::PodTopologySpread(const PluginContext& context)
    : cluster_(context.cluster), features_(context.features), rules_(cluster_), normalizer_(cluster_.fast_paths()) {
  const Field listed = context.args["defaultConstraints"];
  system_defaults_ = context.args["defaultingType"].OneOf({"System", "List"}) != 1U;
  for (const Field field : listed.Items()) {
    const SpreadConstraint constraint = DecodeSpreadConstraint(field);
    if (system_defaults_) listed.Reject("is used only with \"defaultingType: List\"; add that");
    if (field["labelSelector"])
      field["labelSelector"].Reject("remove it: a default constraint selects each pod's own peers");
    for (const SpreadConstraint& earlier : defaults_) {
      if (earlier.topology_key == constraint.topology_key && earlier.hard == constraint.hard) {
        field.Reject("repeats the topologyKey and whenUnsatisfiable of an earlier constraint; keep one");
      }
    }
    defaults_.push_back(constraint);
  }
  if (system_defaults_) {
    defaults_ = {{.max_skew = 3, .topology_key = std::string(kHostnameLabel), .hard = false},
                 {.max_skew = 5, .topology_key = std::string(kZoneLabel), .hard = false}};
  }
}

std::vector<SpreadConstraint> PodTopologySpread::DeriveConstraints(const PodClass& pod) const {
  if (const std::vector<SpreadConstraint>& own = pod.spec->spread; !own.empty()) {
    const auto has_keys = [](const SpreadConstraint& each) { return !each.match_label_keys.empty(); };
    if (!features_.match_label_keys_in_pod_topology_spread || std::ranges::none_of(own, has_keys)) return {};
    std::vector<SpreadConstraint> merged = own;
    for (SpreadConstraint& each : merged) each.selector = each.SelectorFor(pod.labels);
    return merged;
  }
  const Selector peers = cluster_.index<DefaultSpreadSelectors>().For(pod);
  if (peers.SelectsEverything()) return {};
  std::vector<SpreadConstraint> constraints = defaults_;
  for (SpreadConstraint& by_default : constraints) by_default.selector = peers;
  return constraints;
}

std::vector<PodTopologySpread::Rule> PodTopologySpread::Bind(const PodClass& pod,
                                                             const std::vector<SpreadConstraint>& constraints,
                                                             bool hard, bool needs_all_keys) const {
  const NodeTable& nodes = cluster_.nodes();
  std::vector<Rule> rules;
  for (const SpreadConstraint& each : constraints) {
    if (each.hard != hard) continue;
    Rule rule{.constraint = &each,
              .topology = &nodes.TopologyOf(each.topology_key),
              .self = each.selector.Matches(pod.labels) ? 1 : 0,
              .per_node = !hard && each.topology_key == kHostnameLabel};
    NodeQuery counted;
    for (const SpreadConstraint& other : constraints) {
      if (other.hard != hard) continue;
      // A rule's own topology leaves out the nodes that lack its key, unless each node is a domain.
      const bool is_own = other.topology_key == each.topology_key;
      if (rule.per_node ? is_own : needs_all_keys && !is_own)
        counted.selector.Require({.key = other.topology_key, .op = Requirement::Operator::kExists});
    }
    if (!rule.per_node && each.honors_node_affinity) counted.constraints = pod.spec->node_constraints;
    if (!rule.per_node && each.honors_taints) counted.tolerations = pod.spec->tolerations;
    rule.counts = &cluster_.counts().Matching(PeersOf(pod, each.selector),
                                              rule.per_node ? nodes.PerNode() : *rule.topology, counted);
    rules.push_back(rule);
  }
  return rules;
}

const PodTopologySpread::Rules& PodTopologySpread::RulesOf(const PodClass& pod) {
  const ObjectStore& objects = cluster_.objects();
  const bool has_own = pod.HasAny(PodTraits::kSpreadConstraints);
  if (!has_own && pod.controller_kind.empty() && objects.All<Service>().empty()) return no_rules_;
  return rules_.Get(pod.serial, cluster_.counts_epoch() + (has_own ? 0 : objects.Revision<Service, Workload>()), [&] {
    // The system's defaults must still spread over hosts in a cluster that has no zones.
    Rules rules{.derived = DeriveConstraints(pod), .soft_needs_all_keys = has_own || !system_defaults_};
    const std::vector<SpreadConstraint>& constraints = rules.derived.empty() ? pod.spec->spread : rules.derived;
    rules.hard = Bind(pod, constraints, true, true);
    rules.soft = Bind(pod, constraints, false, rules.soft_needs_all_keys);
    return rules;
  });
}

int64_t PodTopologySpread::Rule::HighestAllowed() const {
  const int32_t domains = counts->domains();
  const int64_t least = domains < constraint->min_domains ? 0 : counts->Least(domains);
  return least + constraint->max_skew - self;
}

void PodTopologySpread::Filter(const PodClass& pod, FeasibleNodes& feasible) {
  for (const Rule& rule : RulesOf(pod).hard) {
    feasible.Restrict(rule.topology->labelled(),
                      {"node(s) didn't match pod topology spread constraints (missing required label)"});
    const int64_t highest = rule.HighestAllowed();
    for (const DomainCounts::Level& level : rule.counts->levels()) {
      if (level.count > highest)
        feasible.Reject(level.nodes,
                        {"node(s) didn't match pod topology spread constraints", ResolvableBy::kPodRemovalOrAddition});
    }
  }
}

std::optional<std::vector<PodSelector>> PodTopologySpread::CountedPods(const PodClass& pod) {
  std::vector<PodSelector> counted;
  for (const Rule& rule : RulesOf(pod).hard) counted.push_back(PeerSelector(pod, rule.constraint->selector));
  return counted;
}

void PodTopologySpread::ExcludeBeyondPreemption(const PodClass& pod, NodeMask& nodes) {
  for (const Rule& rule : RulesOf(pod).hard) {
    const int64_t highest = rule.HighestAllowed();
    if (rule.counts->Most() <= highest) continue;
    NodeMask hosts;
    cluster_.counts().Matching(PeersOf(pod, rule.constraint->selector), cluster_.nodes().PerNode()).GetOccupied(hosts);
    for (const DomainCounts::Level& level : rule.counts->levels()) {
      if (level.count > highest) nodes -= level.nodes - hosts;
    }
  }
}

std::string PodTopologySpread::ExplainRejection(const PodClass& pod, NodeId node) {
  for (const Rule& rule : RulesOf(pod).hard) {
    const std::string* domain = cluster_.nodes()[node].meta.labels.Find(rule.constraint->topology_key);
    if (!domain) return fmt::format("has no label {} to spread by", rule.constraint->topology_key);
    if (const int64_t excess = rule.counts->At(node) - rule.HighestAllowed(); excess > 0) {
      return fmt::format("the skew of {}={} would be {}, over maxSkew {}", rule.constraint->topology_key, *domain,
                         rule.constraint->max_skew + excess, rule.constraint->max_skew);
    }
  }
  return {};
}

void PodTopologySpread::Score(const PodClass& pod, const NodeMask& nodes, NodeScores& scores) {
  const Rules& rules = RulesOf(pod);
  if (rules.soft.empty()) return;
  scored_ = nodes;
  for (const Rule& rule : rules.soft) {
    if (rules.soft_needs_all_keys) scored_ &= rule.topology->labelled();
  }
  normalizer_.Reset(scored_);
  for (const Rule& rule : rules.soft) {
    const Topology& topology = *rule.topology;
    // Nodes without the label make one more domain between them.
    const bool has_blank = !scored_.IsSubsetOf(topology.labelled());
    const size_t domains = rule.per_node ? scored_.Count() : topology.CountDomainsIn(scored_) + (has_blank ? 1 : 0);
    const double weight = std::log(static_cast<double>(domains + 2));
    if (rule.constraint->max_skew > 1) normalizer_.Add(topology.labelled(), rule.constraint->max_skew - 1);
    normalizer_.Add(*rule.counts, weight);
  }
  const auto [least, most] = normalizer_.range();
  normalizer_.Award(scores, {.zero = least + std::max<int64_t>(1, most), .full = least}, nodes.IsSubsetOf(scored_));
}

}  // namespace stowage
