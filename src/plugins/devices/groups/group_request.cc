#include "plugins/devices/groups/group_request.h"

#include <algorithm>

#include "plugins/devices/gpus/gpu_request.h"
#include "plugins/devices/groups/group_name.h"

namespace stowage {
namespace {

void AddCountingContainers(const std::vector<Container>& containers, bool init, PodDeviceInfo& info) {
  for (const Container& container : containers) {
    const bool listed = std::ranges::any_of(info.containers, [&](const ContainerDeviceInfo& each) {
      return each.name == container.name && each.init == init;
    });
    if (!listed && container.requests.Amount(kNvidiaGpu) > 0) {
      info.containers.push_back({.name = container.name, .init = init});
    }
  }
}

const Container* FindContainer(const PodSpec& spec, const ContainerDeviceInfo& described) {
  const std::vector<Container>& containers = described.init ? spec.init_containers : spec.containers;
  const auto found = std::ranges::find(containers, described.name, &Container::name);
  return found == containers.end() ? nullptr : &*found;
}

}  // namespace

Result<GroupRequest> GroupRequest::Of(const std::string* annotation, const PodSpec& spec) {
  GroupRequest request;
  if (annotation) {
    STOWAGE_ASSIGN(request.info, ReadPodDeviceInfo(*annotation));
  }
  AddCountingContainers(spec.containers, false, request.info);
  AddCountingContainers(spec.init_containers, true, request.info);
  const auto topology = request.info.requests.find(kGenerateTopology);
  request.wants_closest = topology == request.info.requests.end() || topology->second == 1;

  for (const ContainerDeviceInfo& described : request.info.containers) {
    const Container* container = FindContainer(spec, described);
    const int64_t counted = container ? container->requests.Amount(kNvidiaGpu) : 0;
    const int64_t gpus = std::max(counted, AmountIn(described.requests, kNvidiaGpu));
    const bool names_groups =
        std::ranges::any_of(described.requests, [](const auto& each) { return IsGroupResource(each.first); });
    request.members.push_back({.gpus = gpus, .alone = described.init && !(container && container->sidecar)});
    request.counts_gpus = request.counts_gpus || gpus > 0;
    request.is_allocated = request.is_allocated || !described.allocate_from.empty();
    request.needs_groups = request.needs_groups || request.is_allocated || names_groups || gpus > counted;
  }
  return request;
}

}  // namespace stowage
