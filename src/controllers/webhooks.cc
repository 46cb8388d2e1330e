#include "controllers/webhooks.h"

#include <algorithm>
#include <functional>

#include "base/text.h"

namespace stowage {
namespace {

// Adds to `target` the items that `actual` has beyond `source`. Each of the source's items accounts for one.
template <class T, class Same = std::equal_to<>>
void KeepAdded(const std::vector<T>& source, const std::vector<T>& actual, std::vector<T>& target, Same same = {}) {
  const auto count_like = [&](const T& item, auto first, auto last) {
    return std::count_if(first, last, [&](const T& other) { return same(item, other); });
  };
  for (auto item = actual.begin(); item != actual.end(); ++item) {
    const auto earlier = count_like(*item, actual.begin(), item);
    if (earlier >= count_like(*item, source.begin(), source.end()) &&
        earlier >= count_like(*item, target.begin(), target.end())) {
      target.push_back(*item);
    }
  }
}

Labels WithAdded(const Labels& source, const Labels& actual, const Labels& target) {
  if (source == actual) return target;
  std::vector<Label> entries;
  std::ranges::copy_if(actual, std::back_inserter(entries), [&](const Label& each) { return !source.Has(each.key); });
  entries.insert(entries.end(), target.begin(), target.end());
  return Labels(std::move(entries));
}

const Container* FindContainer(const PodSpec& spec, std::string_view name) {
  for (const auto* containers : {&spec.containers, &spec.init_containers}) {
    const auto found = std::ranges::find(*containers, name, &Container::name);
    if (found != containers->end()) return &*found;
  }
  return nullptr;
}

// A mirror changes the registry, and may add a digest.
bool IsMirrorOf(std::string_view image, std::string_view original) {
  const auto last_part = [](std::string_view name) {
    name = name.substr(0, name.find('@'));
    return name.substr(name.rfind('/') + 1);
  };
  return last_part(image) == last_part(original);
}

// The pod has one spec, its source another, and the target is becoming the third.
class AdditionKeeper {
 public:
  AdditionKeeper(const Precedent& precedent, const Workload& target, PodSpec& spec)
      : pod_(*precedent.pod),
        actual_(*pod_.spec),
        source_(*precedent.source->pod_template.spec),
        spec_(spec),
        is_same_template_(precedent.source_is_certain && precedent.source->digest == target.digest) {}

  void KeepAll() {
    KeepContainers(actual_.containers, spec_.containers);
    KeepContainers(actual_.init_containers, spec_.init_containers);
    KeepClasses();
    KeepNodeConstraints();
    KeepTolerations();
    // Admission writes the pod's own labels into these, so they are told apart by what it leaves alone.
    KeepAdded(source_.affinity, actual_.affinity, spec_.affinity, [](const AffinityTerm& a, const AffinityTerm& b) {
      return a.kind == b.kind && a.topology_key == b.topology_key;
    });
    KeepAdded(source_.spread, actual_.spread, spec_.spread,
              [](const SpreadConstraint& a, const SpreadConstraint& b) { return a.topology_key == b.topology_key; });
    KeepVolumes();
    KeepResourceClaims();
  }

 private:
  void KeepContainers(const std::vector<Container>& actual, std::vector<Container>& containers) const {
    for (Container& container : containers) {
      const Container* running = FindContainer(actual_, container.name);
      const Container* source = FindContainer(source_, container.name);
      if (!running || !source) continue;
      if (container.image == source->image && IsMirrorOf(running->image, source->image))
        container.image = running->image;
      KeepChangedAmounts(source->requests, running->requests, container.requests);
      KeepChangedAmounts(source->limits, running->limits, container.limits);
    }
    // The order of init containers decides which sidecars each runs beside.
    for (size_t position = 0; position < actual.size(); ++position) {
      const Container& running = actual[position];
      if (FindContainer(source_, running.name) || FindContainer(spec_, running.name)) continue;
      const auto place = containers.begin() + static_cast<std::ptrdiff_t>(std::min(position, containers.size()));
      containers.insert(place, running)->resizing.reset();
    }
  }

  // An amount that differs from the template's was resized in place, and is lost, unless a webhook is seen to set it.
  void KeepChangedAmounts(const ResourceList& source, const ResourceList& running, ResourceList& amounts) const {
    const bool by_autoscaler = pod_.meta.annotations.Has(kVpaUpdatesAnnotation);
    if (!by_autoscaler && pod_.meta.generation != 1) return;
    for (const auto& [name, quantity] : running) {
      const std::optional<Quantity> asked = source.Find(name);
      if (asked == quantity || (!asked && !by_autoscaler)) continue;
      amounts[name] = is_same_template_ ? quantity : std::max(quantity, amounts[name]);
    }
  }

  void KeepClasses() {
    if (source_.scheduler_name == kDefaultSchedulerName && spec_.scheduler_name == kDefaultSchedulerName)
      spec_.scheduler_name = actual_.scheduler_name;
    if (source_.runtime_class.empty() && spec_.runtime_class.empty()) spec_.runtime_class = actual_.runtime_class;
    if (source_.priority_class.empty() && spec_.priority_class.empty()) spec_.priority_class = actual_.priority_class;
  }

  void KeepTolerations() {
    if (actual_.tolerations == source_.tolerations) return;
    Tolerations tolerations = *spec_.tolerations;
    KeepAdded(*source_.tolerations, *actual_.tolerations, tolerations, [](const Toleration& a, const Toleration& b) {
      return a.key == b.key && a.any_value == b.any_value && a.value == b.value && a.effect == b.effect &&
             a.comparison == b.comparison;
    });
    spec_.tolerations = std::move(tolerations);
  }

  void KeepNodeConstraints() {
    if (actual_.node_constraints == source_.node_constraints) return;
    const NodeConstraints& source = *source_.node_constraints;
    const NodeConstraints& actual = *actual_.node_constraints;
    NodeConstraints rules = *spec_.node_constraints;
    KeepAdded(source.selector.requirements, actual.selector.requirements, rules.selector.requirements,
              [](const Requirement& a, const Requirement& b) { return a.key == b.key; });
    std::ranges::sort(rules.selector.requirements);
    KeepAdded(source.preferred, actual.preferred, rules.preferred);
    // A DaemonSet's pod has its node's name in place of its template's affinity.
    if (actual.required && actual.required != source.required && !pod_.BelongsToNode())
      KeepStricterAffinity(source.required.value_or(NodeSelectorTerms(1)), *actual.required, rules.required);
    spec_.node_constraints = std::move(rules);
  }

  // The pod's affinity is stricter if each of its terms is one of the source's with more requirements.
  static void KeepStricterAffinity(const NodeSelectorTerms& source, const NodeSelectorTerms& actual,
                                   std::optional<NodeSelectorTerms>& target) {
    const auto is_within = [](const std::vector<Requirement>& few, const std::vector<Requirement>& many) {
      return std::ranges::all_of(few, [&](const Requirement& each) { return Contains(many, each); });
    };
    const NodeSelectorTerms own = target.value_or(NodeSelectorTerms(1));
    NodeSelectorTerms merged;
    for (const NodeSelectorTerm& term : actual) {
      const auto base = std::ranges::find_if(source, [&](const NodeSelectorTerm& each) {
        return is_within(each.labels, term.labels) && is_within(each.names, term.names);
      });
      if (base == source.end()) return;
      for (NodeSelectorTerm stricter : own == source ? NodeSelectorTerms{*base} : own) {
        KeepAdded(base->labels, term.labels, stricter.labels);
        KeepAdded(base->names, term.names, stricter.names);
        if (!Contains(merged, stricter)) merged.push_back(std::move(stricter));
      }
    }
    target = std::move(merged);
  }

  void KeepResourceClaims() {
    if (actual_.resource_claims.empty()) return;
    PodSpec as_admitted{.resource_claims = actual_.resource_claims};
    as_admitted.ForgetGeneratedClaims();
    KeepAdded(source_.resource_claims, as_admitted.resource_claims, spec_.resource_claims,
              [](const PodResourceClaim& a, const PodResourceClaim& b) { return a.name == b.name; });
  }

  void KeepVolumes() {
    std::vector<std::string> named = WithoutEphemeralClaims({.spec = pod_.spec}).spec->claims;
    const bool is_stateful = pod_.meta.HasOwnerOfKind("StatefulSet");
    std::erase_if(named, [&](const std::string& name) { return is_stateful && name.ends_with("-" + pod_.meta.name); });
    KeepAdded(source_.claims, named, spec_.claims);
    KeepAdded(source_.ephemeral_volumes, actual_.ephemeral_volumes, spec_.ephemeral_volumes,
              [](const ClaimTemplate& a, const ClaimTemplate& b) { return a.name == b.name; });
    KeepAdded(source_.disks, actual_.disks, spec_.disks);
    spec_.has_local_storage |= actual_.has_local_storage && !source_.has_local_storage;
  }

  const Pod& pod_;
  const PodSpec& actual_;
  const PodSpec& source_;
  PodSpec& spec_;
  bool is_same_template_;
};

}  // namespace

void KeepWebhookAdditions(const Precedent& precedent, const Workload& target, const Schema& schema, Pod& pod) {
  const ObjectMeta& source = precedent.source->pod_template.meta;
  const ObjectMeta& actual = precedent.pod->meta;
  pod.meta.labels = WithAdded(source.labels, actual.labels, pod.meta.labels);
  const Labels annotations = schema.WithoutAllocations(actual.annotations).Without(kDeletionCostAnnotation);
  pod.meta.annotations = WithAdded(source.annotations, annotations, pod.meta.annotations);
  PodSpec spec = *pod.spec;
  AdditionKeeper(precedent, target, spec).KeepAll();
  // A controller that makes a group for its workload names it in each pod.
  const PodSpec& source_spec = *precedent.source->pod_template.spec;
  if (source_spec.scheduling_group.empty() && source_spec.workload_ref.empty() && spec.workload_ref.empty() &&
      spec.scheduling_group.empty()) {
    spec.scheduling_group = precedent.pod->spec->scheduling_group;
    spec.workload_ref = precedent.pod->spec->workload_ref;
  }
  pod.spec = std::move(spec);
}

void KeepWebhookDefaults(const Precedent& precedent, Pod& pod) {
  const PodSpec& source = *precedent.source->pod_template.spec;
  const PodSpec& actual = *precedent.pod->spec;
  PodSpec spec = *pod.spec;
  if (!spec.priority && spec.priority_class == actual.priority_class) {
    spec.priority = actual.priority;
    spec.never_preempts = actual.never_preempts;
  }
  if (spec.overhead.empty() && spec.runtime_class == actual.runtime_class) spec.overhead = actual.overhead;
  for (auto* containers : {&spec.containers, &spec.init_containers}) {
    for (Container& container : *containers) {
      const Container* running = FindContainer(actual, container.name);
      const Container* asked = FindContainer(source, container.name);
      if (!running || !asked) continue;
      for (const auto& [name, request] : running->requests) {
        if (!asked->requests.Has(name) && !container.requests.Has(name)) container.requests[name] = request;
      }
      for (const auto& [name, limit] : running->limits) {
        if (!asked->limits.Has(name) && !container.limits.Has(name) && container.requests.Find(name) <= limit)
          container.limits[name] = limit;
      }
    }
  }
  if (spec != *pod.spec) pod.spec = std::move(spec);
}

}  // namespace stowage
