#include "model/pod_spec.h"

namespace stowage {
namespace {

void AddContainer(ResourceList& total, const Container& container, const ResourceList* defaults) {
  const ResourceList& requests = container.Holds();
  total.Add(requests);
  if (!defaults) return;
  for (const auto& [name, quantity] : *defaults) {
    if (!requests.Has(name)) total[name] += quantity;
  }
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

std::string_view PodSpec::TargetNode() const {
  const std::optional<NodeSelectorTerms>& terms = node_constraints->required;
  const bool targeted =
      terms && !terms->empty() && !terms->front().names.empty() && terms->front().names[0].values.size() == 1;
  return targeted ? terms->front().names[0].values[0] : pinned_node;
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
  // Each init container runs beside the sidecars that started before it.
  ResourceList running;
  ResourceList starting;
  for (const Container& container : spec.init_containers) {
    ResourceList together = running;
    AddContainer(together, container, options.container_defaults);
    starting.RaiseTo(together);
    if (container.sidecar) running = std::move(together);
  }
  for (const Container& container : spec.containers) AddContainer(running, container, options.container_defaults);
  running.RaiseTo(starting);
  if (options.pod_level) {
    for (const auto& [name, quantity] : spec.pod_requests) running[name] = quantity;
  }
  running.Add(spec.overhead);
  return running;
}

}  // namespace stowage
