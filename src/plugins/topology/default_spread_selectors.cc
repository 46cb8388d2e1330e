#include "plugins/topology/default_spread_selectors.h"

#include <algorithm>

namespace stowage {

Selector DefaultSpreadSelectors::For(const PodClass& pod) {
  if (std::exchange(indexed_revision_, objects_.Revision<Service>()) != objects_.Revision<Service>()) {
    services_ = {};
    for (const auto& [key, service] : objects_.All<Service>()) {
      if (!service.selector.empty()) services_.Add(Selector::Of(service.selector), &service);
    }
  }
  Selector peers;
  const auto require_all = [&](const Selector& selector) {
    for (const Requirement& requirement : selector.requirements) peers.Require(requirement);
  };
  services_.ForEachCandidate(pod.labels, [&](const Service* service) {
    if (service->meta.ns == pod.ns && std::ranges::includes(pod.labels, service->selector)) {
      require_all(Selector::Of(service->selector));
    }
  });
  const std::string& kind = pod.controller_kind;
  if (kind == "ReplicaSet" || kind == "StatefulSet" || kind == "ReplicationController") {
    if (const Workload* controller = objects_.FindWorkload(kind, pod.ns, pod.controller_name))
      require_all(controller->selector);
  }
  std::ranges::sort(peers.requirements);
  return peers;
}

}  // namespace stowage
