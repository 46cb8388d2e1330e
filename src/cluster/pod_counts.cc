#include "cluster/pod_counts.h"

#include <algorithm>

#include "base/lists.h"
#include "base/text.h"

namespace stowage {

uint64_t PodQuery::hash() const {
  uint64_t hash = skips_terminating ? 1 : 0;
  for (const PodSelector& selector : all_of) hash = MixHash(hash, HashOf(selector));
  return hash;
}

PodCounts::PodCounts(const NodeTable& nodes, const ClassTable& classes, const ObjectStore& objects)
    : nodes_(nodes), classes_(classes), objects_(objects), counters_(classes.all().size()) {
  for (const PodClass& pod : classes.all()) {
    if (pod.placed.empty()) continue;
    for (DomainCounts* counts : Link(pod).counts) {
      for (const PodClass::Placement& placement : pod.placed) counts->Add(placement.node, 1);
    }
  }
}

bool PodCounts::Selects(const PodQuery& query, const PodClass& pod) const {
  return !(query.skips_terminating && pod.terminating) &&
         std::ranges::all_of(query.all_of,
                             [&](const PodSelector& each) { return objects_.Selects(each, pod.ns, pod.labels); });
}

PodCounts::QueryCounts& PodCounts::CountsOf(const PodQuery& query) {
  std::unique_ptr<QueryCounts>& queried = queries_[query];
  if (queried) return *queried;
  queried = std::make_unique<QueryCounts>(QueryCounts{.query = query});
  const Selector& anchor = query.all_of.front().labels;
  query_index_.Add(anchor, queried.get());
  const auto reads_labels = [](const PodSelector& each) { return !each.namespace_labels.requirements.empty(); };
  if (std::ranges::any_of(query.all_of, reads_labels)) by_namespace_labels_.push_back(queried.get());
  for (const ClassId id : classes_.Candidates(anchor)) {
    if (Index(id) < counters_.size() && counters_[id].linked && Selects(query, classes_[id]))
      queried->classes.push_back(id);
  }
  return *queried;
}

const NodeSet* PodCounts::SetOf(const NodeQuery& query) {
  if (query.TakesAll()) return nullptr;
  std::unique_ptr<NodeSet>& set = node_sets_[query];
  if (!set) set = std::make_unique<NodeSet>(nodes_, query);
  return set.get();
}

const DomainCounts& PodCounts::Matching(const PodQuery& query, const Topology& topology, const NodeQuery& counted) {
  QueryCounts& queried = CountsOf(query);
  const NodeSet* set = SetOf(counted);
  for (const auto& counts : queried.counts) {
    if (&counts->topology() == &topology && counts->counted() == set) return *counts;
  }
  DomainCounts& counts = *queried.counts.emplace_back(std::make_unique<DomainCounts>(nodes_, topology, set));
  for (const ClassId id : queried.classes) {
    counters_[id].counts.push_back(&counts);
    for (const PodClass::Placement& placement : classes_[id].placed) counts.Add(placement.node, 1);
  }
  return counts;
}

PodCounts::ExistingPodTerm& PodCounts::Hold(const AffinityTerm& term) {
  std::unique_ptr<ExistingPodTerm>& held = terms_[term];
  if (held) return *held;
  held =
      std::make_unique<ExistingPodTerm>(ExistingPodTerm{term, {nodes_, nodes_.TopologyOf(term.topology_key), nullptr}});
  term_index_.Add(term.pods.labels, held.get());
  return *held;
}

PodCounts::UsedPort& PodCounts::Hold(const HostPort& port) {
  std::vector<UsedPort*>& same_number = ports_by_number_[port.port];
  const auto known = std::ranges::find(same_number, port, &UsedPort::port);
  if (known != same_number.end()) return **known;
  return *same_number.emplace_back(&ports_.emplace_back(UsedPort{port, {nodes_, nodes_.PerNode(), nullptr}}));
}

PodCounts::ClassCounters& PodCounts::Link(const PodClass& pod) {
  if (Index(pod.id) >= counters_.size()) counters_.resize(classes_.all().size());
  ClassCounters& counters = counters_[pod.id];
  if (std::exchange(counters.linked, true)) return counters;
  linked_in_namespace_[pod.ns].push_back(pod.id);
  for (const AffinityTerm& term : pod.spec->affinity) counters.counts.push_back(&Hold(term).holders);
  for (const HostPort& port : pod.spec->HostPorts()) counters.counts.push_back(&Hold(port).holders);
  query_index_.ForEachCandidate(pod.labels, [&](QueryCounts* queried) {
    if (!Selects(queried->query, pod)) return;
    queried->classes.push_back(pod.id);
    for (const auto& counts : queried->counts) counters.counts.push_back(counts.get());
  });
  return counters;
}

std::vector<const PodCounts::ExistingPodTerm*> PodCounts::TermsSelecting(const PodClass& pod) const {
  std::vector<const ExistingPodTerm*> selecting;
  term_index_.ForEachCandidate(pod.labels, [&](const ExistingPodTerm* held) {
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
}

void PodCounts::OnNamespaceChange(std::string_view ns) {
  const std::vector<ClassId>* linked = FindOrNull(linked_in_namespace_, ns);
  if (!linked) return;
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
