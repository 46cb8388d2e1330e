#include "plugins/devices/gpus/gpu_reader.h"

#include <ranges>

#include "base/text.h"

namespace stowage {
namespace {

Gpu* FindGpu(std::vector<Gpu>& gpus, int32_t index) {
  const auto found = std::ranges::lower_bound(gpus, index, {}, &Gpu::index);
  return found != gpus.end() && found->index == index ? &*found : nullptr;
}

void ListDescribedGpus(const NodeDevices& devices, std::vector<Gpu>& gpus) {
  for (const NodeDevices::Device& device : devices.devices) {
    if (device.type != "gpu") continue;
    const auto first_on_switch =
        std::ranges::find(devices.devices, device.pcie_switch, &NodeDevices::Device::pcie_switch);
    gpus.push_back({.index = device.minor,
                    .healthy = device.healthy,
                    .links = {device.socket.value_or(0), device.numa_node.value_or(0),
                              static_cast<int32_t>(first_on_switch - devices.devices.begin())},
                    .memory = device.resources.Amount(kKoordGpuMemory)});
  }
  std::ranges::sort(gpus, {}, [](const Gpu& gpu) { return std::tie(gpu.index, gpu.healthy, gpu.links); });
}

bool ChargeAllocation(const GpuAllocation* allocation, GpuRequest request, std::vector<Gpu>& gpus) {
  if (!allocation || !request || std::ssize(allocation->gpus) != request.Gpus()) return false;
  if (!std::ranges::all_of(allocation->gpus, [&](int32_t index) { return FindGpu(gpus, index); })) return false;
  for (const int32_t index : allocation->gpus) FindGpu(gpus, index)->Take(request.Each());
  return true;
}

// First fit, because the guess then stays the same as pods are added in the room that it leaves.
void ChargeUnrecorded(GpuRequest request, std::vector<Gpu>& gpus) {
  const auto last_first = std::views::reverse(gpus);
  std::vector<int32_t> chosen;
  while (std::ssize(chosen) < std::min(request.Gpus(), std::ssize(gpus))) {
    const auto rank = [&](const Gpu& gpu) {
      if (Contains(chosen, gpu.index)) return -1;
      return gpu.HasRoomFor(request.Each()) ? kWholeGpu + 1 : gpu.Free();
    };
    Gpu& gpu = *std::ranges::max_element(last_first, {}, rank);
    gpu.Take(request.Each());
    chosen.push_back(gpu.index);
  }
}

}  // namespace

void GpuReader::ListGpus(NodeId node, NodeGpus& into) {
  const Node& host = cluster_.nodes()[node];
  into.gpus.clear();
  if (const auto* devices = cluster_.objects().Find<NodeDevices>(host.meta.name))
    ListDescribedGpus(*devices, into.gpus);
  into.plain = into.gpus.empty();
  into.is_described = !into.plain;
  into.knows_koordinator = into.is_described || host.allocatable.Has(kKoordGpu);
  if (const auto twice = std::ranges::adjacent_find(into.gpus, {}, &Gpu::index); twice != into.gpus.end()) {
    warnings_.Add(fmt::format("Device {}: two GPUs have minor {}; the node's GPUs are set aside until each has its own",
                              host.meta.name, twice->index));
    into.gpus.clear();
  }
  if (!into.plain) return;
  int64_t count = host.allocatable.Amount(kNvidiaGpu);
  if (count == 0) count = host.allocatable.Amount(kKoordGpu) / kWholeGpu;
  const int64_t memory = count > 0 ? host.allocatable.Amount(kKoordGpuMemory) / count : 0;
  for (int32_t index = 0; index < std::min(count, kMostGpusOnNode); ++index)
    into.gpus.push_back({.index = index, .memory = memory});
}

bool GpuReader::ChargeAnnotated(PodId pod, std::vector<Gpu>& gpus) {
  const PodClass& pod_class = cluster_.ClassOf(pod);
  const std::string* text = pod_class.annotations.Find(kDeviceAllocatedAnnotation);
  if (!text) return false;
  const auto set_aside = [&](std::string_view fault) {
    warnings_.Add(
        fmt::format("Pod {}: {}; its GPUs are counted from its requests", cluster_.pod(pod).meta.Key(), fault));
    return false;
  };
  const auto& shares = annotations_.Get(pod_class.serial, 0, [&] { return ReadGpuShares(*text); });
  if (!shares) return set_aside(shares.error().message);
  for (const GpuShare& share : *shares) {
    if (FindGpu(gpus, share.index)) continue;
    return set_aside(fmt::format("{}: its node has no card {}", kDeviceAllocatedAnnotation, share.index));
  }
  for (const GpuShare& share : *shares) FindGpu(gpus, share.index)->Take(share.amounts);
  return !shares->empty();
}

// False where the pod has cards that are not on record.
bool GpuReader::ChargeRecorded(PodId pod, NodeGpus& into) {
  const GpuRequest request = GpuRequestOf(cluster_.ClassOf(pod).resources, cluster_.resources());
  const bool recorded = ChargeAllocation(PartOf<GpuAllocation>(cluster_.AllocationOf(pod)), request, into.gpus) ||
                        ChargeAnnotated(pod, into.gpus);
  if (!request.plain || (recorded && !request)) into.plain = false;
  return recorded || !request;
}

void GpuReader::Read(NodeId node, NodeGpus& into, bool one_change) {
  const std::span<const PodId> pods = cluster_.PodsOn(node);
  const bool gained_a_pod = std::exchange(into.pods, pods.size()) + 1 == pods.size() && one_change;
  if (gained_a_pod && !into.guessed && (into.gpus.empty() || ChargeRecorded(pods.back(), into))) return;

  ListGpus(node, into);
  unrecorded_.clear();
  for (const PodId pod : into.gpus.empty() ? std::span<const PodId>() : pods) {
    if (!ChargeRecorded(pod, into))
      unrecorded_.push_back(GpuRequestOf(cluster_.ClassOf(pod).resources, cluster_.resources()));
  }
  into.guessed = !unrecorded_.empty();
  std::ranges::sort(unrecorded_, std::greater(), [](const GpuRequest& request) {
    const GpuAmounts each = request.Each();
    return std::tuple(request.percent, each.bytes, each.ratio, each.core);
  });
  for (const GpuRequest& request : unrecorded_) ChargeUnrecorded(request, into.gpus);
}

std::vector<Gpu> GpusOf(const Cluster& cluster, NodeId node) {
  NodeGpus read;
  GpuReader(cluster).Read(node, read);
  return std::move(read.gpus);
}

void AllocateGpus(const Cluster& cluster, const PodClass& pod, NodeId node, const NodeGpus& host,
                  std::vector<int32_t> gpus, Allocation& allocation) {
  const GpuRequest request = GpuRequestOf(pod.resources, cluster.resources());
  if (gpus.empty()) return;
  allocation.Set(GpuAllocation(std::move(gpus)));
  // Elsewhere the kubelet picks the cards, and an annotation would only mislead.
  const bool uses_koordinator =
      !request.plain || host.knows_koordinator || pod.annotations.Has(kDeviceAllocatedAnnotation);
  if (!uses_koordinator) return;
  // Only a Device gives the cards ids, and most nodes have none.
  const auto* devices = host.is_described ? cluster.objects().Find<NodeDevices>(cluster.nodes().NameOf(node)) : nullptr;
  std::erase_if(allocation.annotations, [](const Label& each) { return each.key == kDeviceAllocatedAnnotation; });
  boost::container::small_vector<GpuShare, 8> shares;
  for (const int32_t index : allocation.Find<GpuAllocation>()->gpus)
    shares.push_back({index, std::ranges::find(host.gpus, index, &Gpu::index)->Completed(request.Each())});
  allocation.annotations.push_back(
      {std::string(kDeviceAllocatedAnnotation), WriteGpuShares({shares.data(), shares.size()}, devices)});
}

}  // namespace stowage
