#include "cluster/pod_counts.h"

#include <algorithm>
#include <climits>
#include <utility>

#include "base/lists.h"
#include "base/text.h"

namespace stowage {
namespace {

// The selector's last NotIn, which is where the API server puts that of mismatchLabelKeys. Null if it has none.
template <class SelectorType>
auto* LastNotIn(SelectorType& selector) {
  const auto found = std::ranges::find(selector.requirements.rbegin(), selector.requirements.rend(),
                                       Requirement::Operator::kNotIn, &Requirement::op);
  return found == selector.requirements.rend() ? nullptr : &*found;
}

}  // namespace

NetCounts PodCounts::ExistingPodTerm::HoldersSelecting(const Labels& labels) const {
  const Requirement* not_in = LastNotIn(term.pods.labels);
  const std::string* value = not_in ? labels.Find(not_in->key) : nullptr;
  const auto* excepted = value ? FindOrNull(excepting, *value) : nullptr;
  return {&holders, excepted ? excepted->get() : nullptr};
}

Selector PodCounts::ExistingPodTerm::SelectorFor(const Labels& labels) const {
  Selector selector = term.pods.labels;
  if (Requirement* not_in = LastNotIn(selector)) {
    const std::string* value = labels.Find(not_in->key);
    not_in->op = value ? Requirement::Operator::kIn : Requirement::Operator::kDoesNotExist;
    if (value) not_in->values = {*value};
  }
  return selector;
}

PodQuery PodQuery::Of(PodSelector selector) {
  PodQuery query;
  query.all_of.push_back(std::move(selector));
  return query;
}

uint64_t HashOf(const PodQuery& query) {
  uint64_t hash =
      (query.skips_terminating ? 1 : 0) + (query.controller_name.empty() ? 0 : HashText(query.controller_name));
  for (const PodSelector& selector : query.all_of) hash = MixHash(hash, HashOf(selector));
  return hash;
}

PodCounts::PodCounts(const NodeTable& nodes, const ClassTable& classes, const ObjectStore& objects)
    : nodes_(nodes), context_{nodes}, classes_(classes), objects_(objects), counters_(classes.all().size()) {
  for (const PodClass& pod : classes.all()) {
    if (pod.placed.empty()) continue;
    for (DomainCounts* counts : Link(pod).counts) {
      for (const PodClass::Placement& placement : pod.placed) counts->Add(placement.node, 1);
    }
  }
}

bool PodCounts::Selects(const PodQuery& query, const PodClass& pod) const {
  if (!query.controller_kind.empty() &&
      (query.controller_kind != pod.controller_kind || query.controller_name != pod.controller_name))
    return false;
  return !(query.skips_terminating && pod.terminating) &&
         std::ranges::all_of(query.all_of,
                             [&](const PodSelector& each) { return objects_.Selects(each, pod.ns, pod.labels); });
}

PodSelector PodCounts::ListNamespaces(PodSelector selector) {
  for (const std::string& ns : std::exchange(unfiled_namespaces_, {})) {
    for (const Label& label : objects_.NamespaceLabels(ns))
      namespaces_by_label_[HashLabel(label.key, label.value)].push_back(ns);
  }
  const Requirement* anchor = RarestRequirement(selector.namespace_labels, namespaces_by_label_);
  if (!anchor) return selector;
  for (const std::string& value : anchor->values) {
    if (const auto* listed = FindOrNull(namespaces_by_label_, HashLabel(anchor->key, value)))
      selector.namespaces.insert(selector.namespaces.end(), listed->begin(), listed->end());
  }
  selector.namespace_labels = Selector::Nothing();
  return selector;
}

PodCounts::QueryCounts& PodCounts::CountsOf(PodQuery query) {
  const ValueKey key(query);
  if (const auto* known = FindOrNull(queries_, key)) return **known;
  auto made = std::make_unique<QueryCounts>(QueryCounts{.query = std::move(query)});
  QueryCounts& queried = *made;
  queries_.emplace(key.For(queried.query), std::move(made));
  const PodSelector& anchor = queried.query.all_of.front();
  query_index_.Add(anchor, &queried);
  const auto reads_labels = [](const PodSelector& each) { return !each.namespace_labels.requirements.empty(); };
  if (std::ranges::any_of(queried.query.all_of, reads_labels)) by_namespace_labels_.push_back(&queried);
  queried.classes = reads_labels(anchor) ? classes_.Candidates(ListNamespaces(anchor)) : classes_.Candidates(anchor);
  std::erase_if(queried.classes, [&](ClassId id) {
    return Index(id) >= counters_.size() || !counters_[id].linked || !Selects(queried.query, classes_[id]);
  });
  return queried;
}

const NodeSet* PodCounts::SetOf(const NodeQuery& query) {
  if (query.TakesAll()) return nullptr;
  std::unique_ptr<NodeSet>& set = node_sets_[query];
  if (!set) set = std::make_unique<NodeSet>(nodes_, query);
  return set.get();
}

const DomainCounts& PodCounts::Matching(PodQuery query, const Topology& topology, const NodeQuery& counted) {
  QueryCounts& queried = CountsOf(std::move(query));
  const NodeSet* set = SetOf(counted);
  for (const auto& counts : queried.counts) {
    if (&counts->topology() == &topology && counts->counted() == set) return *counts;
  }
  DomainCounts& counts = *queried.counts.emplace_back(std::make_unique<DomainCounts>(context_, topology, set));
  for (const ClassId id : queried.classes) {
    counters_[id].counts.push_back(&counts);
    for (const PodClass::Placement& placement : classes_[id].placed) counts.Add(placement.node, 1);
  }
  return counts;
}

NetCounts PodCounts::NetMatching(PodSelector selector, const Topology& topology) {
  Requirement* not_in = LastNotIn(selector.labels);
  if (!not_in) return {&Matching(PodQuery::Of(std::move(selector)), topology)};
  not_in->op = Requirement::Operator::kIn;
  const DomainCounts& excepted = Matching(PodQuery::Of(selector), topology);
  *not_in = {.key = not_in->key, .op = Requirement::Operator::kNotIn};
  return {&Matching(PodQuery::Of(std::move(selector)), topology), &excepted};
}

PodCounts::ExistingPodTerm& PodCounts::EntryOf(const AffinityTerm& term) {
  const ValueKey key(term);
  if (const auto* known = FindOrNull(terms_, key)) return **known;
  auto made = std::make_unique<ExistingPodTerm>(
      ExistingPodTerm{term, {context_, nodes_.TopologyOf(term.topology_key), nullptr}});
  ExistingPodTerm& held = *made;
  terms_.emplace(key.For(held.term), std::move(made));
  term_index_.Add(held.term.pods, &held);
  ++term_counts_;
  return held;
}

void PodCounts::Hold(const AffinityTerm& term, ClassCounters& counters) {
  if (!LastNotIn(term.pods.labels)) return counters.counts.push_back(&EntryOf(term).holders);
  AffinityTerm general = term;
  const std::vector<std::string> excepted = std::exchange(LastNotIn(general.pods.labels)->values, {});
  ExistingPodTerm& held = EntryOf(general);
  counters.counts.push_back(&held.holders);
  const auto first = std::ssize(counters.counts);
  for (const std::string& value : excepted) {
    std::unique_ptr<DomainCounts>& counts = held.excepting[value];
    if (!counts) {
      counts = std::make_unique<DomainCounts>(context_, held.holders.topology(), nullptr);
      ++term_counts_;
    }
    // A value may be listed twice.
    if (std::find(counters.counts.begin() + first, counters.counts.end(), counts.get()) == counters.counts.end())
      counters.counts.push_back(counts.get());
  }
}

PodCounts::UsedPort& PodCounts::Hold(const HostPort& port) {
  std::vector<UsedPort*>& same_number = ports_by_number_[port.port];
  const auto known = std::ranges::find(same_number, port, &UsedPort::port);
  if (known != same_number.end()) return **known;
  return *same_number.emplace_back(&ports_.emplace_back(UsedPort{port, {context_, nodes_.PerNode(), nullptr}}));
}

PodCounts::ClassCounters& PodCounts::Link(const PodClass& pod) {
  if (Index(pod.id) >= counters_.size()) counters_.resize(classes_.all().size());
  ClassCounters& counters = counters_[pod.id];
  if (std::exchange(counters.linked, true)) return counters;
  std::vector<ClassId>& neighbours = linked_in_namespace_[pod.ns];
  if (neighbours.empty()) unfiled_namespaces_.push_back(pod.ns);
  neighbours.push_back(pod.id);
  if (pod.HasAny(PodTraits::kAffinityTerms)) {
    for (const AffinityTerm& term : pod.spec->affinity) Hold(term, counters);
  }
  if (pod.HasAny(PodTraits::kHostPorts)) {
    for (const HostPort& port : pod.spec->HostPorts()) counters.counts.push_back(&Hold(port).holders);
  }
  query_index_.ForEachCandidate(pod.ns, pod.labels, objects_, [&](QueryCounts* queried) {
    if (!Selects(queried->query, pod)) return;
    queried->classes.push_back(pod.id);
    for (const auto& counts : queried->counts) counters.counts.push_back(counts.get());
  });
  return counters;
}

std::vector<const PodCounts::ExistingPodTerm*> PodCounts::TermsSelecting(const PodClass& pod) const {
  std::vector<const ExistingPodTerm*> selecting;
  term_index_.ForEachCandidate(pod.ns, pod.labels, objects_, [&](const ExistingPodTerm* held) {
    if (objects_.Selects(held->term.pods, pod.ns, pod.labels)) selecting.push_back(held);
  });
  return selecting;
}

std::span<PodCounts::UsedPort* const> PodCounts::HoldersOfPort(int32_t port) const {
  const auto* holders = FindOrNull(ports_by_number_, port);
  return holders ? std::span(*holders) : std::span<UsedPort* const>();
}

void PodCounts::Add(const PodClass& pod, NodeId node, int32_t delta) {
  for (DomainCounts* counts : Link(pod).counts) counts->Add(node, delta);
  constexpr size_t kMostMaskBytes = size_t{16} << 20;  // With one mask for each count, and most have few.
  if (context_.with_levels.size() * (nodes_.capacity() / CHAR_BIT) <= kMostMaskBytes) return;
  for (const DomainCounts* counts : std::exchange(context_.with_levels, {})) counts->DropLevels();
}

void PodCounts::OnNamespaceChange(std::string_view ns) {
  const std::vector<ClassId>* linked = FindOrNull(linked_in_namespace_, ns);
  if (!linked) return;
  if (!Contains(unfiled_namespaces_, ns)) unfiled_namespaces_.emplace_back(ns);
  for (QueryCounts* queried : by_namespace_labels_) {
    for (const ClassId id : *linked) {
      const PodClass& pod = classes_[id];
      if (!queried->query.all_of.front().labels.Matches(pod.labels)) continue;
      const bool is_selected = Selects(queried->query, pod);
      if (is_selected == Contains(queried->classes, id)) continue;
      SetListed(queried->classes, id, is_selected);
      for (const auto& counts : queried->counts) {
        SetListed(counters_[id].counts, counts.get(), is_selected);
        for (const PodClass::Placement& placement : pod.placed) counts->Add(placement.node, is_selected ? 1 : -1);
      }
    }
  }
}

}  // namespace stowage
