#include "cluster/pod_counts.h"

#include <algorithm>

namespace stowage {

uint64_t PodQuery::hash() const {
  uint64_t hash = skips_terminating ? 1 : 0;
  for (const PodSelector& selector : all_of) hash = MixHash(hash, HashOf(selector));
  return hash;
}

PodCounts::PodCounts(const NodeTable& nodes, const ClassTable& classes, const ObjectStore& objects)
    : nodes_(nodes), classes_(classes), objects_(objects), feeds_(classes.all().size()) {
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

PodCounts::Tally& PodCounts::TallyFor(const PodQuery& query) {
  std::unique_ptr<Tally>& tally = tallies_[query];
  if (tally) return *tally;
  tally = std::make_unique<Tally>(Tally{.query = query});
  const Selector& anchor = query.all_of.front().labels;
  tally_index_.Add(anchor, tally.get());
  for (const ClassId id : classes_.Candidates(anchor)) {
    if (Index(id) < feeds_.size() && feeds_[id].linked && Selects(query, classes_[id])) tally->classes.push_back(id);
  }
  return *tally;
}

const NodeMask* PodCounts::Intern(const NodeMask* mask) {
  if (!mask || *mask == nodes_.all()) return nullptr;
  std::unique_ptr<const NodeMask>& kept = masks_[*mask];
  if (!kept) kept = std::make_unique<const NodeMask>(*mask);
  return kept.get();
}

const DomainCounts& PodCounts::Matching(const PodQuery& query, const Topology& topology, const NodeMask* counted) {
  Tally& tally = TallyFor(query);
  counted = Intern(counted);
  for (const auto& counts : tally.counts) {
    if (&counts->topology() == &topology && counts->counted() == counted) return *counts;
  }
  DomainCounts& counts = *tally.counts.emplace_back(std::make_unique<DomainCounts>(topology, counted));
  for (const ClassId id : tally.classes) {
    feeds_[id].counts.push_back(&counts);
    for (const PodClass::Placement& placement : classes_[id].placed) counts.Add(placement.node, 1);
  }
  return counts;
}

PodCounts::ExistingPodTerm& PodCounts::Hold(const AffinityTerm& term) {
  std::unique_ptr<ExistingPodTerm>& held = terms_[term];
  if (held) return *held;
  held = std::make_unique<ExistingPodTerm>(ExistingPodTerm{term, {nodes_.TopologyOf(term.topology_key), nullptr}});
  term_index_.Add(term.pods.labels, held.get());
  return *held;
}

PodCounts::HeldPort& PodCounts::Hold(const HostPort& port) {
  std::vector<HeldPort*>& same_number = ports_by_number_[port.port];
  const auto known = std::ranges::find(same_number, port, &HeldPort::port);
  if (known != same_number.end()) return **known;
  return *same_number.emplace_back(&ports_.emplace_back(HeldPort{port, {nodes_.PerNode(), nullptr}}));
}

PodCounts::Feed& PodCounts::Link(const PodClass& pod) {
  if (Index(pod.id) >= feeds_.size()) feeds_.resize(classes_.all().size());
  Feed& feed = feeds_[pod.id];
  if (std::exchange(feed.linked, true)) return feed;
  for (const AffinityTerm& term : pod.spec->affinity) feed.counts.push_back(&Hold(term).holders);
  for (const HostPort& port : pod.spec->HostPorts()) feed.counts.push_back(&Hold(port).holders);
  tally_index_.ForEachCandidate(pod.labels, [&](Tally* tally) {
    if (!Selects(tally->query, pod)) return;
    tally->classes.push_back(pod.id);
    for (const auto& counts : tally->counts) feed.counts.push_back(counts.get());
  });
  return feed;
}

std::vector<const PodCounts::ExistingPodTerm*> PodCounts::TermsSelecting(const PodClass& pod) const {
  std::vector<const ExistingPodTerm*> selecting;
  term_index_.ForEachCandidate(pod.labels, [&](const ExistingPodTerm* held) {
    if (objects_.Selects(held->term.pods, pod.ns, pod.labels)) selecting.push_back(held);
  });
  return selecting;
}

std::span<PodCounts::HeldPort* const> PodCounts::HoldersOfPort(int32_t port) const {
  const auto* holders = FindOrNull(ports_by_number_, port);
  return holders ? std::span(*holders) : std::span<HeldPort* const>();
}

void PodCounts::Add(const PodClass& pod, NodeId node, int32_t delta) {
  for (DomainCounts* counts : Link(pod).counts) counts->Add(node, delta);
}

}  // namespace stowage
