#include "plugins/topology/default_spread_selectors.h"

#include <algorithm>

#include "base/lists.h"

namespace stowage {

namespace {

uint64_t ServiceKey(std::string_view ns, const Label& label) {
  return MixHash(HashText(ns), HashLabel(label.key, label.value));
}

}  // namespace

DefaultSpreadSelectors::DefaultSpreadSelectors(const Cluster& cluster) : objects_(cluster.objects()) {
  for (const auto& [key, service] : objects_.All<Service>()) SetListed(service, true);
}

void DefaultSpreadSelectors::SetListed(const Service& service, bool is_listed) {
  if (!service.selector.empty())
    SetListedUnder(services_, ServiceKey(service.meta.ns, *service.selector.begin()), &service, is_listed);
}

void DefaultSpreadSelectors::OnObjectChange(const Object* before, const Object* after) {
  ForBeforeAndAfter<Service>(before, after,
                             [&](const Service& service, bool is_stored) { SetListed(service, is_stored); });
}

Selector DefaultSpreadSelectors::For(const PodClass& pod) const {
  Selector peers;
  const auto require_all = [&](const Selector& selector) {
    for (const Requirement& requirement : selector.requirements) peers.Require(requirement);
  };
  for (const Label& label : pod.labels) {
    const auto* candidates = FindOrNull(services_, ServiceKey(pod.ns, label));
    if (!candidates) continue;
    for (const Service* service : *candidates) {
      if (service->meta.ns == pod.ns && std::ranges::includes(pod.labels, service->selector))
        require_all(Selector::Of(service->selector));
    }
  }
  const std::string& kind = pod.controller_kind;
  if (kind == "ReplicaSet" || kind == "StatefulSet" || kind == "ReplicationController") {
    if (const Workload* controller = objects_.FindWorkload(kind, pod.ns, pod.controller_name))
      require_all(controller->selector);
  }
  std::ranges::sort(peers.requirements);
  return peers;
}

}  // namespace stowage
