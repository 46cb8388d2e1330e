#include "model/pod_spec.h"

#include <algorithm>

namespace stowage {
namespace {

void AddContainer(ResourceList& total, const ResourceList& requests, const ResourceList* defaults) {
  total.Add(requests);
  if (!defaults) return;
  for (const auto& [name, quantity] : *defaults) {
    if (!requests.Has(name)) total[name] += quantity;
  }
}

// `stage` has each container's requests, as a Resize does. Without it, they are what the containers hold.
ResourceList ContainersTotal(const PodSpec& spec, const ResourceList* defaults,
                             const std::vector<ResourceList>* stage = nullptr) {
  size_t next = 0;
  const auto requests_of = [&](const Container& container) -> const ResourceList& {
    return stage && next < stage->size() ? (*stage)[next++] : container.Holds();
  };
  // Each init container runs beside the sidecars that started before it.
  ResourceList running;
  ResourceList starting;
  for (const Container& container : spec.init_containers) {
    ResourceList together = running;
    AddContainer(together, requests_of(container), defaults);
    starting.RaiseTo(together);
    if (container.sidecar) running = std::move(together);
  }
  for (const Container& container : spec.containers) AddContainer(running, requests_of(container), defaults);
  running.RaiseTo(starting);
  return running;
}

}  // namespace

Selector SpreadConstraint::SelectorFor(const Labels& pod_labels) const {
  Selector merged = selector;
  for (const std::string& key : match_label_keys) {
    if (const std::string* value = pod_labels.Find(key)) merged.Require({.key = key, .values = {*value}});
  }
  return merged;
}

void PodSpec::ClaimEphemeralVolumes(std::string_view pod_name) {
  for (const ClaimTemplate& volume : ephemeral_volumes) claims.push_back(volume.EphemeralName(pod_name));
}

bool PodSpec::HasResourceClaims() const {
  return std::ranges::any_of(resource_claims, &PodResourceClaim::IsNeededToSchedule);
}

void PodSpec::ForgetGeneratedClaims() {
  using Source = PodResourceClaim::Source;
  std::erase_if(resource_claims, [](const auto& each) { return each.source == Source::kExtendedResources; });
  for (PodResourceClaim& each : resource_claims) {
    if (each.source == Source::kTemplate) each = {each.source, each.name, each.template_name};
  }
  if (ephemeral_volumes.empty()) claim_owner_uid.clear();
}

std::string_view PodSpec::TargetNode() const {
  const std::optional<NodeSelectorTerms>& terms = node_constraints->required;
  const bool targeted =
      terms && !terms->empty() && !terms->front().names.empty() && terms->front().names[0].values.size() == 1;
  return targeted ? terms->front().names[0].values[0] : pinned_node;
}

bool PodSpec::IsResizing() const {
  const auto is_resizing = [](const Container& container) { return container.resizing.has_value(); };
  return *resize != Resize() || std::ranges::any_of(containers, is_resizing) ||
         std::ranges::any_of(init_containers, is_resizing);
}

void PodSpec::ForgetResize() {
  resize = {};
  for (auto* list : {&containers, &init_containers}) {
    for (Container& container : *list) container.resizing.reset();
  }
}

std::vector<HostPort> PodSpec::HostPorts() const {
  std::vector<HostPort> ports;
  for (const Container& container : init_containers) {
    if (container.sidecar) ports.insert(ports.end(), container.host_ports.begin(), container.host_ports.end());
  }
  for (const Container& container : containers) {
    ports.insert(ports.end(), container.host_ports.begin(), container.host_ports.end());
  }
  return ports;
}

ResourceList PodRequests(const PodSpec& spec, RequestOptions options) {
  const Resize& resize = *spec.resize;
  ResourceList total = resize.stages.empty() ? ContainersTotal(spec, options.container_defaults) : ResourceList();
  for (const std::vector<ResourceList>& stage : resize.stages)
    total.RaiseTo(ContainersTotal(spec, options.container_defaults, &stage));
  if (options.pod_level) {
    for (const auto& [name, quantity] : resize.pod_requests ? *resize.pod_requests : spec.pod_requests)
      total[name] = quantity;
  }
  total.Add(spec.overhead);
  return total;
}

}  // namespace stowage
