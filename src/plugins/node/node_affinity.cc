#include "plugins/node/node_affinity.h"

#include <algorithm>

#include "base/text.h"
#include "decode/common.h"

namespace stowage {
namespace {

// The names that the terms confine a pod to, as a DaemonSet's do. Nothing if some term allows any name.
std::optional<std::vector<std::string>> NamedNodes(const NodeSelectorTerms& terms) {
  if (terms.empty()) return std::nullopt;
  std::vector<std::string> named;
  for (const NodeSelectorTerm& term : terms) {
    std::optional<std::vector<std::string>> common;
    for (const Requirement& requirement : term.names) {
      if (requirement.op != Requirement::Operator::kIn) continue;
      if (!common) common = requirement.values;
      std::erase_if(*common, [&](const std::string& name) { return !Contains(requirement.values, name); });
    }
    if (!common) return std::nullopt;
    named.insert(named.end(), common->begin(), common->end());
  }
  return named;
}

std::vector<std::string> UnmetRules(const NodeConstraints& rules, const ObjectMeta& node) {
  std::vector<std::string> unmet;
  for (const Requirement& requirement : rules.selector.requirements) {
    if (!requirement.Accepts(node.labels.Find(requirement.key))) unmet.push_back(requirement.ToString());
  }
  if (rules.required && !MatchesAny(*rules.required, node)) {
    std::vector<std::string> terms;
    for (const NodeSelectorTerm& term : *rules.required) terms.push_back(term.ToString());
    unmet.push_back(Join(terms, " or "));
  }
  return unmet;
}

}  // namespace

NodeAffinity::NodeAffinity(const PluginContext& context)
    : nodes_(context.cluster.nodes()),
      added_(DecodeNodeAffinity(context.args["addedAffinity"])),
      masks_(context.cluster),
      normalizer_(context.cluster.fast_paths()) {}

const NodeAffinity::Masks& NodeAffinity::MasksOf(const Shared<NodeConstraints>& rules) {
  return masks_.Get(rules, nodes_.epoch(), [&] {
    Masks masks{.allowed = nodes_.Allowed(*rules)};
    for (const PreferredSchedulingTerm& preferred : rules->preferred)
      masks.preferred.push_back(nodes_.Matching(preferred.term));
    return masks;
  });
}

std::optional<std::string> NodeAffinity::PreFilter(const PodClass& pod, FeasibleNodes& feasible) {
  const std::optional<NodeSelectorTerms>& required = pod.spec->node_constraints->required;
  std::optional<std::vector<std::string>> named = required ? NamedNodes(*required) : std::nullopt;
  if (!named) return std::nullopt;
  if (named->empty()) return "pod affinity terms conflict";
  const NodeSelectorTerm by_name{.names = {{.values = std::move(*named)}}};
  feasible.Restrict(nodes_.Matching(by_name), {"node(s) didn't satisfy plugin(s) [NodeAffinity]"});
  return std::nullopt;
}

void NodeAffinity::Filter(const PodClass& pod, FeasibleNodes& feasible) {
  if (added_->RestrictsNodes())
    feasible.Restrict(MasksOf(added_).allowed, {"node(s) didn't match scheduler-enforced node affinity"});
  if (const Shared<NodeConstraints>& own = pod.spec->node_constraints; own->RestrictsNodes()) {
    feasible.Restrict(MasksOf(own).allowed, {"node(s) didn't match Pod's node affinity/selector"});
  }
}

std::string NodeAffinity::ExplainRejection(const PodClass& pod, NodeId node) {
  std::vector<std::string> unmet = UnmetRules(*pod.spec->node_constraints, nodes_[node].meta);
  for (const std::string& rule : UnmetRules(*added_, nodes_[node].meta))
    unmet.push_back(rule + " (the profile's rule)");
  return "does not match " + Join(unmet, " and ");
}

void NodeAffinity::Score(const PodClass& pod, const NodeMask& nodes, NodeScores& scores) {
  if (added_->preferred.empty() && pod.spec->node_constraints->preferred.empty()) return;
  normalizer_.Reset(nodes);
  for (const Shared<NodeConstraints>* rules : {&std::as_const(added_), &pod.spec->node_constraints}) {
    const Masks& masks = MasksOf(*rules);
    for (size_t i = 0; i < masks.preferred.size(); ++i)
      normalizer_.Add(masks.preferred[i], (*rules)->preferred[i].weight);
  }
  normalizer_.AwardInProportion(scores, false);
}

}  // namespace stowage
