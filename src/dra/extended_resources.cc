#include "dra/extended_resources.h"

#include <fmt/core.h>

#include <algorithm>

namespace stowage::dra {
namespace {

// Of two classes with one extendedResourceName, the newer serves it, or else the first by name.
bool Supersedes(const DeviceClass& a, const DeviceClass& b) {
  return a.meta.created.value_or(Time::max()) > b.meta.created.value_or(Time::max());
}

}  // namespace

const DeviceClass* ExtendedResources::ClassOf(std::string_view resource) {
  if (std::exchange(known_revision_, revision()) != revision()) {
    classes_.clear();
    plugin_nodes_.clear();
    for (const auto& [name, each] : cluster_.objects().All<DeviceClass>()) {
      if (cluster_.features().dra_extended_resource) classes_[std::string(kImplicitResourcePrefix) + name] = &each;
      if (each.extended_resource.empty()) continue;
      const DeviceClass*& serving = classes_[each.extended_resource];
      if (!serving || Supersedes(each, *serving)) serving = &each;
    }
  }
  const auto* found = classes_.empty() ? nullptr : FindOrNull(classes_, resource);
  return found ? *found : nullptr;
}

std::vector<BackedResource> ExtendedResources::RequestedBy(const PodClass& pod) {
  std::vector<BackedResource> backed;
  for (const PodResources::Amount& amount : pod.resources.amounts) {
    if (amount.resource <= ResourceId::kEphemeralStorage || amount.requested <= 0) continue;
    const std::string& name = cluster_.resources()[amount.resource].name();
    if (const DeviceClass* serving = ClassOf(name)) backed.push_back({name, serving->meta.name});
  }
  return backed;
}

std::vector<BackedResource> ExtendedResources::RequestedOn(const PodClass& pod, NodeId node) {
  std::vector<BackedResource> backed = RequestedBy(pod);
  std::erase_if(backed, [&](const BackedResource& each) { return HasPlugin(node, each.name); });
  return backed;
}

// A kubelet goes on listing the resource of a device plugin that has gone, with 0.
bool ExtendedResources::HasPlugin(NodeId node, std::string_view resource) const {
  const ResourceList& allocatable = cluster_.nodes()[node].allocatable;
  return cluster_.features().dra_serves_resources_listed_as_zero ? allocatable.Amount(resource) > 0
                                                                 : allocatable.Has(resource);
}

const NodeMask& ExtendedResources::NodesWithPlugin(std::string_view resource) {
  PluginNodes& known =
      plugin_nodes_.try_emplace(std::string(resource), PluginNodes{ChangeCursor(cluster_)}).first->second;
  known.nodes.Grow(cluster_.nodes().capacity());
  known.cursor.CatchUp([&](NodeId node) { known.nodes.Set(node, HasPlugin(node, resource)); });
  return known.nodes;
}

ExtendedResourceClaim::ExtendedResourceClaim(const PodSpec& pod, std::span<const BackedResource> resources,
                                             const Features& features) {
  if (resources.empty()) return;
  struct Asker {
    size_t index;
    const Container* container;
    bool is_brief;  // An init container that ends before the next one starts.
  };
  std::vector<Asker> askers;
  askers.reserve(pod.init_containers.size() + pod.containers.size());
  for (const Container& each : pod.init_containers)
    askers.push_back({askers.size(), &each, !each.sidecar && features.dra_init_containers_reuse_devices});
  for (const Container& each : pod.containers) askers.push_back({askers.size(), &each, false});
  // The lasting containers go first. Then the brief ones borrow from them and from each other, the largest first.
  for (const BackedResource& resource : resources) {
    const auto count_of = [&](const Asker& asker) { return asker.container->requests.Amount(resource.name); };
    std::ranges::sort(askers, {}, [&](const Asker& asker) {
      return std::tuple(asker.is_brief, asker.is_brief ? -count_of(asker) : 0, asker.index);
    });
    std::vector<std::pair<const Asker*, size_t>> lenders;  // With the position of each one's request.
    for (const Asker& asker : askers) {
      int64_t missing = count_of(asker);
      for (const auto& [lender, position] : lenders) {
        // A sidecar that started earlier is using its devices.
        if (!asker.is_brief || missing <= 0 || (!lender->is_brief && lender->index < asker.index)) continue;
        const DeviceChoice& lent = spec.requests[position].choices[0];
        mappings.push_back({asker.container->name, resource.name, lent.name});
        missing -= lent.count;
      }
      if (missing <= 0) continue;
      const ResourceList& requests = asker.container->requests;
      const auto place = std::ranges::find(requests, resource.name, &ResourceList::Entry::name) - requests.begin();
      const std::string name = fmt::format("container-{}-request-{}", asker.index, place);
      lenders.emplace_back(&asker, spec.requests.size());
      spec.requests.push_back({.choices = {{.name = name, .device_class = resource.device_class, .count = missing}}});
      mappings.push_back({asker.container->name, resource.name, name});
    }
  }
}

}  // namespace stowage::dra
