#include "plugins/node_affinity.h"

#include <algorithm>

#include "base/text.h"
#include "formats/decode/common.h"

namespace stowage {
namespace {

// The names that the terms confine a pod to, as a DaemonSet's do. Nothing if some term allows any name.
std::optional<std::vector<std::string>> NamedNodes(const NodeTerms& terms) {
  if (terms.empty()) return std::nullopt;
  std::vector<std::string> named;
  for (const NodeTerm& term : terms) {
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

std::vector<std::string> UnmetRules(const NodeRules& rules, const Meta& node) {
  std::vector<std::string> unmet;
  for (const Requirement& requirement : rules.selector.requirements) {
    if (!requirement.Accepts(node.labels.Find(requirement.key))) unmet.push_back(requirement.ToString());
  }
  if (rules.required && !MatchesAny(*rules.required, node)) {
    std::vector<std::string> terms;
    for (const NodeTerm& term : *rules.required) terms.push_back(term.ToString());
    unmet.push_back(Join(terms, " or "));
  }
  return unmet;
}

}  // namespace

NodeAffinity::NodeAffinity(const PluginContext& context)
    : nodes_(context.cluster.nodes()),
      added_(DecodeNodeAffinity(context.args["addedAffinity"])),
      masks_(context.cluster),
      bands_(context.cluster.tuning()) {}

const NodeAffinity::Masks& NodeAffinity::MasksOf(const Shared<NodeRules>& rules) {
  return masks_.Get(rules, nodes_.epoch(), [&] {
    Masks masks{.allowed = nodes_.Allowed(*rules)};
    for (const PreferredNodeTerm& preferred : rules->preferred)
      masks.preferred.push_back(nodes_.Matching(preferred.term));
    return masks;
  });
}

std::optional<std::string> NodeAffinity::Screen(const PodClass& pod, Sieve& sieve) {
  const std::optional<NodeTerms>& required = pod.spec->node_rules->required;
  std::optional<std::vector<std::string>> named = required ? NamedNodes(*required) : std::nullopt;
  if (!named) return std::nullopt;
  if (named->empty()) return "pod affinity terms conflict";
  const NodeTerm by_name{.names = {{.values = std::move(*named)}}};
  sieve.Keep(nodes_.Matching(by_name), {"node(s) didn't satisfy plugin(s) [NodeAffinity]"});
  return std::nullopt;
}

void NodeAffinity::Narrow(const PodClass& pod, Sieve& sieve) {
  if (added_->RestrictsNodes())
    sieve.Keep(MasksOf(added_).allowed, {"node(s) didn't match scheduler-enforced node affinity"});
  if (const Shared<NodeRules>& own = pod.spec->node_rules; own->RestrictsNodes()) {
    sieve.Keep(MasksOf(own).allowed, {"node(s) didn't match Pod's node affinity/selector"});
  }
}

std::string NodeAffinity::Shortfall(const PodClass& pod, NodeId node) {
  std::vector<std::string> unmet = UnmetRules(*pod.spec->node_rules, nodes_[node].meta);
  for (const std::string& rule : UnmetRules(*added_, nodes_[node].meta))
    unmet.push_back(rule + " (the profile's rule)");
  return "does not match " + Join(unmet, " and ");
}

void NodeAffinity::Score(const PodClass& pod, const NodeMask& nodes, ScoreSheet& sheet) {
  if (added_->preferred.empty() && pod.spec->node_rules->preferred.empty()) return;
  bands_.Reset(nodes);
  for (const Shared<NodeRules>* rules : {&std::as_const(added_), &pod.spec->node_rules}) {
    const Masks& masks = MasksOf(*rules);
    for (size_t i = 0; i < masks.preferred.size(); ++i) bands_.Add(masks.preferred[i], (*rules)->preferred[i].weight);
  }
  bands_.AwardInProportion(sheet, false);
}

}  // namespace stowage
