#include "plugins/topology/inter_pod_affinity.h"

#include <algorithm>

namespace stowage {
namespace {

using TermKind = AffinityTerm::Kind;

int32_t SignedWeight(const AffinityTerm& term) {
  return term.kind == TermKind::kPreferredAnti ? -term.weight : term.weight;
}

}  // namespace

PluginInputs InterPodAffinity::Inputs() {
  return {.watches = {{&BuiltInKind("Namespace")}}};  // Terms select namespaces by their labels.
}

InterPodAffinity::InterPodAffinity(const PluginContext& context)
    : cluster_(context.cluster),
      hard_affinity_weight_(context.args["hardPodAffinityWeight"].Int32(0, 100).value_or(1)),
      ignores_existing_preferences_(context.args["ignorePreferredTermsOfExistingPods"].Bool()),
      rules_(cluster_),
      normalizer_(cluster_.fast_paths()) {}

void InterPodAffinity::BindOwnTerms(const PodClass& pod, Rules& rules) const {
  PodCounts& counts = cluster_.counts();
  // A pod satisfies required affinity only if it matches all of the terms.
  PodQuery companions;
  for (const AffinityTerm& term : pod.spec->affinity) {
    if (term.kind == TermKind::kRequired) companions.all_of.push_back(term.pods);
  }
  rules.attracts_itself = counts.Selects(companions, pod);
  for (const AffinityTerm& term : pod.spec->affinity) {
    const Topology& topology = cluster_.nodes().TopologyOf(term.topology_key);
    const bool attracts = term.kind == TermKind::kRequired;
    const Rule rule{
        attracts ? NetCounts{&counts.Matching(companions, topology)} : counts.NetMatching(term.pods, topology), &term,
        SignedWeight(term)};
    (attracts                               ? rules.attracting
     : term.kind == TermKind::kRequiredAnti ? rules.repelling
                                            : rules.weighted)
        .push_back(rule);
  }
}

void InterPodAffinity::BindExistingPodTerms(const PodClass& pod, Rules& rules) const {
  const bool scores = !ignores_existing_preferences_ || !rules.weighted.empty();
  for (const PodCounts::ExistingPodTerm* held : cluster_.counts().TermsSelecting(pod)) {
    const int32_t weight = held->term.kind == TermKind::kRequired ? hard_affinity_weight_ : SignedWeight(held->term);
    const Rule rule{held->HoldersSelecting(pod.labels), &held->term, weight, held};
    if (held->term.kind == TermKind::kRequiredAnti) {
      rules.repelled_by.push_back(rule);
    } else if (scores && weight != 0) {
      rules.weighted.push_back(rule);
    }
  }
}

const InterPodAffinity::Rules& InterPodAffinity::RulesOf(const PodClass& pod) {
  if (!cluster_.classes().HasSeen(PodTraits::kAffinityTerms)) return no_rules_;
  const size_t existing_pod_terms = cluster_.counts().existing_pod_terms();
  if (existing_pod_terms == 0 && !pod.HasAny(PodTraits::kAffinityTerms)) return no_rules_;
  return rules_.Get(
      pod.serial, MixHash(cluster_.counts_epoch() + cluster_.objects().Revision<Namespace>(), existing_pod_terms), [&] {
        Rules rules;
        BindOwnTerms(pod, rules);
        BindExistingPodTerms(pod, rules);
        return rules;
      });
}

bool InterPodAffinity::Rules::StartsGroup() const {
  return attracts_itself &&
         std::ranges::all_of(attracting, [](const Rule& rule) { return rule.counts.total->empty(); });
}

void InterPodAffinity::Filter(const PodClass& pod, FeasibleNodes& feasible) {
  const Rules& rules = RulesOf(pod);
  for (const Rule& rule : rules.attracting) {
    rule.counts.GetOccupied(occupied_);
    feasible.Restrict(rules.StartsGroup() ? rule.counts.topology().labelled() : occupied_,
                      {"node(s) didn't match pod affinity rules", ResolvableBy::kPodAddition});
  }
  const auto drop_occupied = [&](const std::vector<Rule>& repelling, std::string_view reason) {
    for (const Rule& rule : repelling) {
      if (rule.counts.excepted) {
        rule.counts.GetOccupied(occupied_);
        feasible.Reject(occupied_, {reason, ResolvableBy::kPodRemoval});
        continue;
      }
      for (const DomainCounts::Level& level : rule.counts.total->levels())
        feasible.Reject(level.nodes, {reason, ResolvableBy::kPodRemoval});
    }
  };
  drop_occupied(rules.repelling, "node(s) didn't match pod anti-affinity rules");
  drop_occupied(rules.repelled_by, "node(s) didn't satisfy existing pods anti-affinity rules");
}

std::optional<std::vector<PodSelector>> InterPodAffinity::CountedPods(const PodClass& pod) {
  std::vector<PodSelector> counted;
  for (const AffinityTerm& term : pod.spec->affinity) {
    if (term.kind == TermKind::kRequired || term.kind == TermKind::kRequiredAnti) counted.push_back(term.pods);
  }
  return counted;
}

void InterPodAffinity::ExcludeBeyondPreemption(const PodClass& pod, NodeMask& nodes) {
  for (const Rule& rule : RulesOf(pod).repelling) {
    if (rule.term->topology_key == kHostnameLabel) continue;
    NodeMask hosts;
    cluster_.counts().NetMatching(rule.term->pods, cluster_.nodes().PerNode()).GetOccupied(hosts);
    rule.counts.GetOccupied(occupied_);
    nodes -= occupied_ - hosts;
  }
}

std::string InterPodAffinity::ExplainRejection(const PodClass& pod, NodeId node) {
  const Rules& rules = RulesOf(pod);
  for (const auto& [counts, term, weight, held] : rules.attracting) {
    if (!counts.topology().labelled().Has(node))
      return fmt::format("has no label {} for pod affinity", term->topology_key);
    if (counts.At(node) > 0 || rules.StartsGroup()) continue;
    return fmt::format("no pod with {} runs in its {}", term->pods.labels.ToString(), term->topology_key);
  }
  for (const auto& [counts, term, weight, held] : rules.repelling) {
    if (counts.At(node) == 0) continue;
    return fmt::format("a pod with {} already runs in its {}", term->pods.labels.ToString(), term->topology_key);
  }
  for (const auto& [counts, term, weight, held] : rules.repelled_by) {
    if (counts.At(node) == 0) continue;
    return fmt::format("a pod in its {} keeps away pods with {}", term->topology_key,
                       held->SelectorFor(pod.labels).ToString());
  }
  return {};
}

void InterPodAffinity::Score(const PodClass& pod, const NodeMask& nodes, NodeScores& scores) {
  const Rules& rules = RulesOf(pod);
  if (rules.weighted.empty()) return;
  normalizer_.Reset(nodes);
  for (const Rule& rule : rules.weighted) {
    normalizer_.Add(*rule.counts.total, rule.weight);
    if (rule.counts.excepted) normalizer_.Add(*rule.counts.excepted, -rule.weight);
  }
  const auto [least, most] = normalizer_.range();
  if (least < most) normalizer_.Award(scores, {.zero = least, .full = most, .divides_first = true});
}

}  // namespace stowage
