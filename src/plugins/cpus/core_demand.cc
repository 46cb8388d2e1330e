#include "plugins/cpus/core_demand.h"

#include <algorithm>
#include <numeric>

namespace stowage {
namespace {

bool IsGuaranteed(const Container& container) {
  return std::ranges::all_of(std::array{kCpu, kMemory}, [&](std::string_view resource) {
    const int64_t limit = container.limits.Amount(resource);
    return limit > 0 && limit == container.requests.Amount(resource);
  });
}

int64_t ExclusiveCores(const Container& container) {
  const int64_t millicores = container.requests.Amount(kCpu);
  return millicores % 1000 == 0 ? millicores / 1000 : 0;
}

}  // namespace

bool AsksForPin(const PodClass& pod) {
  if (const std::string* asked = pod.annotations.Find(kPinCpusAnnotation)) return *asked != "false";
  const std::string_view qos = pod.labels.Value(kKoordQosLabel);
  return (qos == "LSE" || qos == "LSR") && PinnedMillicores(pod) > 0;
}

int64_t PinnedMillicores(const PodClass& pod) {
  return pod.resources.Of(ResourceId::kCpu).requested - pod.spec->overhead.Amount(kCpu);
}

std::vector<int64_t> AlignedCores(const PodSpec& spec, NumaPolicy policy) {
  if (policy == NumaPolicy::kNone || !std::ranges::all_of(spec.containers, IsGuaranteed) ||
      !std::ranges::all_of(spec.init_containers, IsGuaranteed)) {
    return {};
  }
  std::vector<int64_t> amounts;
  int64_t largest_init = 0;
  for (const Container& container : spec.init_containers) {
    if (container.sidecar) amounts.push_back(ExclusiveCores(container));
    largest_init = std::max(largest_init, ExclusiveCores(container));
  }
  for (const Container& container : spec.containers) amounts.push_back(ExclusiveCores(container));
  const int64_t lasting = std::reduce(amounts.begin(), amounts.end());
  // The other containers reuse an init container's cores.
  if (policy == NumaPolicy::kWholePod || largest_init > lasting) amounts = {std::max(lasting, largest_init)};
  std::erase(amounts, 0);
  return amounts;
}

}  // namespace stowage
