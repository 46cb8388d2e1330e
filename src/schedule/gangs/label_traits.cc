#include "schedule/gangs/label_traits.h"

#include <utility>

#include "base/hash.h"
#include "base/text.h"
#include "cluster/pod_counts.h"

namespace stowage {
namespace {

// With more, members have rules of their own, and are unlike anyway.
constexpr size_t kMostSelectorsOfGang = 64;

}  // namespace

LabelTraits::LabelTraits(const Cluster& cluster, std::span<const PodId> members) : cluster_(cluster) {
  const auto add = [&](const PodSelector& selector) {
    if (selectors_.size() <= kMostSelectorsOfGang && !Contains(selectors_, selector)) selectors_.push_back(selector);
  };
  const PodClass* previous = nullptr;
  for (const PodId pod : members) {
    const PodClass& member = cluster.ClassOf(pod);
    if (std::exchange(previous, &member) == &member) continue;
    for (const AffinityTerm& term : member.spec->affinity) {
      if (term.kind == AffinityTerm::Kind::kRequired || term.kind == AffinityTerm::Kind::kRequiredAnti) add(term.pods);
    }
    for (const SpreadConstraint& constraint : member.spec->spread) {
      if (constraint.hard) add({.labels = constraint.SelectorFor(member.labels), .namespaces = {member.ns}});
    }
  }
}

uint64_t LabelTraits::Of(const PodClass& member) const {
  if (selectors_.size() > kMostSelectorsOfGang) return member.labels.hash();
  const std::hash<std::string_view> hash_of;
  uint64_t traits = hash_of(member.labels.Value(kKoordQosLabel));  // It asks for cores of its own.
  for (const PodSelector& selector : selectors_)
    traits = MixHash(traits, cluster_.objects().Selects(selector, member.ns, member.labels) ? 1 : 2);
  for (const SpreadConstraint& constraint : member.spec->spread) {
    if (!constraint.hard) continue;
    for (const std::string& key : constraint.match_label_keys)
      traits = MixHash(traits, hash_of(member.labels.Value(key)));
  }
  if (cluster_.counts().existing_pod_terms() == 0) return traits;
  // These come in no fixed order, so they are summed.
  for (const PodCounts::ExistingPodTerm* held : cluster_.counts().TermsSelecting(member)) {
    if (held->term.kind == AffinityTerm::Kind::kRequiredAnti)
      traits += MixHash(HashOf(held->term), HashOf(PodSelector{.labels = held->SelectorFor(member.labels)}));
  }
  return traits;
}

}  // namespace stowage
