#include "cluster/class_table.h"

#include <algorithm>
#include <utility>

#include "cluster/selector_index.h"

namespace stowage {
namespace {

// What sets a class apart, as views into a pod or a class.
struct ClassKey {
  const Shared<PodSpec>& spec;
  std::string_view ns;
  const Labels& labels;
  const Labels& annotations;
  std::string_view controller_kind;
  std::string_view controller_name;
  bool terminating;

  static ClassKey Of(const PodClass& c) {
    return {c.spec, c.ns, c.labels, c.annotations, c.controller_kind, c.controller_name, c.terminating};
  }
  static ClassKey Of(const Pod& pod) {
    const OwnerReference* owner = pod.meta.Controller();
    return {pod.spec,
            pod.meta.ns,
            pod.meta.labels,
            pod.meta.annotations,
            owner ? owner->kind : std::string_view(),
            owner ? owner->name : std::string_view(),
            pod.meta.terminating};
  }

  uint64_t hash() const {
    const uint64_t names = MixHash(HashText(ns), controller_name.empty() ? 0 : HashText(controller_name));
    return MixHash(MixHash(spec.hash(), labels.hash()), MixHash(annotations.hash() + (terminating ? 1 : 0), names));
  }
  bool operator==(const ClassKey& other) const {
    return spec == other.spec && ns == other.ns && labels == other.labels && annotations == other.annotations &&
           controller_kind == other.controller_kind && controller_name == other.controller_name &&
           terminating == other.terminating;
  }
};

PodTraits TraitsOf(const PodClass& pod) {
  using enum PodTraits;
  const PodSpec& spec = *pod.spec;
  PodTraits traits = kAnyPod;
  const auto add = [&](PodTraits trait, bool has) { traits = has ? traits | trait : traits; };
  add(kAnnotations, !pod.annotations.empty());
  add(kKoordinatorQos, pod.labels.Has(kKoordQosLabel));
  add(kExtendedResources, std::ranges::any_of(pod.resources.amounts, [](const PodResources::Amount& amount) {
        return amount.resource > ResourceId::kEphemeralStorage;
      }));
  add(kResourceClaims, !spec.resource_claims.empty());
  add(kVolumes, spec.HasVolumes());
  add(kHostPorts, !spec.HostPorts().empty());
  add(kNodeName, !spec.pinned_node.empty());
  add(kNodeConstraints, spec.node_constraints->RestrictsNodes() || !spec.node_constraints->preferred.empty());
  add(kNodeFeatures, !spec.required_node_features.empty());
  add(kAffinityTerms, !spec.affinity.empty());
  add(kSpreadConstraints, !spec.spread.empty());
  add(kSchedulingGates, !spec.gates.empty());
  add(kFault, !spec.fault.empty());
  return traits;
}

}  // namespace

PodClass& ClassTable::For(const Pod& pod) {
  const ClassKey key = ClassKey::Of(pod);
  uint64_t slot = key.hash();  // Classes whose hashes collide take the next numbers.
  for (; PodClass* const* known = FindOrNull(by_hash_, slot); ++slot) {
    if (ClassKey::Of(**known) == key) return **known;
  }
  const ClassId id = id_pool_.Take();
  PodClass& made = id_pool_.end() > classes_.size() ? classes_.emplace_back() : (*this)[id];
  by_hash_.emplace(slot, &made);
  IndexLater(id);
  made.serial = next_serial_++;
  made.id = id;
  made.priority = pod.Priority();
  made.volumes = static_cast<uint32_t>(pod.spec->claims.size() + pod.spec->disks.size());
  made.terminating = key.terminating;
  made.resources = resources_.ResourcesOf(*pod.spec);
  made.spec = pod.spec;
  made.ns = pod.meta.ns;
  made.labels = pod.meta.labels;
  made.annotations = pod.meta.annotations;
  made.controller_kind = key.controller_kind;
  made.controller_name = key.controller_name;
  made.traits = TraitsOf(made);
  traits_seen_ = traits_seen_ | made.traits;
  return made;
}

void ClassTable::IndexLater(ClassId id) {
  not_by_namespace_.push_back(id);
  not_by_label_.push_back(id);
  not_by_controller_.push_back(id);
}

ClassTable::Lists ClassTable::InNamespaces(const std::vector<std::string>& namespaces) const {
  for (const ClassId id : std::exchange(not_by_namespace_, {})) by_namespace_[(*this)[id].ns].push_back(id);
  Lists lists;
  for (const std::string& ns : namespaces) {
    if (const auto* listed = FindOrNull(by_namespace_, ns)) lists.push_back(listed);
  }
  return lists;
}

std::optional<ClassTable::Lists> ClassTable::WithLabels(const Selector& selector) const {
  for (const ClassId id : std::exchange(not_by_label_, {})) {
    for (const Label& label : (*this)[id].labels) by_label_[HashLabel(label.key, label.value)].push_back(id);
  }
  const Requirement* anchor = RarestRequirement(selector, by_label_);
  if (!anchor) return std::nullopt;
  Lists lists;
  for (const std::string& value : anchor->values) {
    if (const auto* listed = FindOrNull(by_label_, HashLabel(anchor->key, value))) lists.push_back(listed);
  }
  return lists;
}

std::vector<ClassId> ClassTable::Candidates(const PodSelector& selector) const {
  constexpr size_t kFewEnoughToTest = 8;
  const auto total = [](const Lists& lists) {
    size_t classes = 0;
    for (const List* list : lists) classes += list->size();
    return classes;
  };
  std::vector<ClassId> candidates;
  if (selector.labels.selects_nothing) return candidates;
  std::optional<Lists> fewest;
  if (selector.namespace_labels.selects_nothing) fewest = InNamespaces(selector.namespaces);
  if (!fewest || total(*fewest) > kFewEnoughToTest) {
    std::optional<Lists> labelled = WithLabels(selector.labels);
    if (labelled && (!fewest || total(*labelled) < total(*fewest))) fewest = std::move(labelled);
  }
  if (!fewest) {
    for (const auto& [slot, pod_class] : by_hash_) candidates.push_back(pod_class->id);
    return candidates;
  }
  for (const List* list : *fewest) candidates.insert(candidates.end(), list->begin(), list->end());
  std::ranges::sort(candidates);
  candidates.erase(std::ranges::unique(candidates).begin(), candidates.end());
  return candidates;
}

std::vector<ClassId> ClassTable::OwnedBy(std::string_view ns, std::string_view controller_kind,
                                         std::string_view controller_name) const {
  for (const ClassId id : std::exchange(not_by_controller_, {}))
    by_controller_[HashLabel((*this)[id].ns, (*this)[id].controller_name)].push_back(id);
  const std::vector<ClassId>* listed = FindOrNull(by_controller_, HashLabel(ns, controller_name));
  std::vector<ClassId> owned = listed ? *listed : std::vector<ClassId>();
  std::erase_if(owned, [&](ClassId id) {
    const PodClass& each = (*this)[id];
    return each.ns != ns || each.controller_kind != controller_kind || each.controller_name != controller_name;
  });
  return owned;
}

bool ClassTable::NeedsSweep() const {
  constexpr size_t kFewestWorthSweeping = 1024;
  return by_hash_.size() - in_use_ >= std::max(kFewestWorthSweeping, in_use_ / 2);
}

void ClassTable::Sweep() {
  by_hash_.clear();
  by_label_.clear();
  not_by_label_.clear();
  by_namespace_.clear();
  not_by_namespace_.clear();
  by_controller_.clear();
  not_by_controller_.clear();
  id_pool_ = IdPool<ClassId>(classes_.size());
  for (PodClass& pod_class : classes_) {
    if (pod_class.members == 0) {
      pod_class = {.id = pod_class.id};
      id_pool_.Release(pod_class.id);
      continue;
    }
    uint64_t slot = ClassKey::Of(pod_class).hash();
    while (!by_hash_.emplace(slot, &pod_class).second) ++slot;
    IndexLater(pod_class.id);
  }
}

}  // namespace stowage
