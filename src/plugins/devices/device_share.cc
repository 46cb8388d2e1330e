#include "plugins/devices/device_share.h"

namespace stowage {
namespace {

Reason WhyNoGpus(const GpuRoom& room, GpuRequest request) {
  const std::string_view shortage = request.plain ? "Insufficient nvidia.com/gpu" : "Insufficient koordinator.sh/gpu";
  if (room.healthy_gpus < request.Gpus()) return {shortage, ResolvableBy::kNothing};
  if (room.total_percent < request.percent) return {shortage, ResolvableBy::kPodRemoval};
  return {request.IsShare() ? "node(s) had no single GPU with enough free" : "node(s) had too few wholly free GPUs",
          ResolvableBy::kPodRemoval};
}

// How many of the cards would have room if they were empty.
int64_t CountLargeEnough(std::span<const Gpu> gpus, GpuAmounts each) {
  return std::ranges::count_if(gpus, [&](const Gpu& gpu) { return gpu.healthy && gpu.memory >= each.bytes; });
}

void FilterSplit(const GpuSplit& split, const GpuIndex& index, const NodeMask& nodes, FeasibleNodes& feasible) {
  for (const NodeId node : nodes) {
    const std::vector<Gpu>& gpus = index.On(node).gpus;
    if (CountWithRoom(gpus, split.each) >= split.cards) continue;
    feasible.Reject(node, CountLargeEnough(gpus, split.each) < split.cards
                              ? Reason{"node(s) had too few GPUs that are large enough"}
                              : Reason{"node(s) had too few GPUs with enough free", ResolvableBy::kPodRemoval});
  }
}

std::string ExplainSplit(const GpuSplit& split, std::span<const Gpu> gpus) {
  if (!split.fault.empty()) return fmt::format("asks for {}", split.fault);
  if (std::ranges::none_of(gpus, &Gpu::healthy)) return "has no healthy GPU";
  if (split.each.bytes > 0 && CountLargeEnough(gpus, {.bytes = 1}) == 0)
    return "does not say how much memory its GPUs have";
  const int64_t roomy = CountWithRoom(gpus, split.each);
  if (roomy == 0) return fmt::format("no card has {} free", split.each.ToString());
  return fmt::format("only {} of the {} cards that it asks for can spare {}", roomy, split.cards,
                     split.each.ToString());
}

}  // namespace

PluginInputs DeviceShare::Inputs() {
  return {.watches = {{.kind = &kDeviceKind, .optional = true}},
          .annotations = {{.key = kDeviceAllocatedAnnotation, .records_allocation = true}}};
}

std::vector<std::string> DeviceShare::JudgedResources() {
  return {std::string(kKoordGpu), std::string(kKoordGpuCore), std::string(kKoordGpuMemoryRatio),
          std::string(kKoordGpuMemory), std::string(kKoordGpuShared)};
}

DeviceShare::DeviceShare(const PluginContext& context) : cluster_(context.cluster), gpus_(cluster_.index<GpuIndex>()) {}

void DeviceShare::Filter(const PodClass& pod, FeasibleNodes& feasible) {
  const GpuRequest request = GpuRequestOf(pod.resources, cluster_.resources());
  if (!request) return;
  if (!request.IsValid()) {
    if (request.split) return feasible.RejectAll({"node(s) can't give a GPU request that is not valid"});
    return feasible.RejectAll({"node(s) can't give a GPU request above 100 that is not a multiple of 100"});
  }
  gpus_.CatchUp();
  evaluated_ = feasible.nodes();
  if (request.split) return FilterSplit(*request.split, gpus_, evaluated_, feasible);
  if (request.plain) evaluated_ &= gpus_.not_plain();
  for (const NodeId node : evaluated_) {
    if (!gpus_.RoomOn(node).Fits(request)) feasible.Reject(node, WhyNoGpus(gpus_.RoomOn(node), request));
  }
}

PlacementScope DeviceShare::PlacementScopeOf(const PodClass& pod) {
  return GpuRequestOf(pod.resources, cluster_.resources()) ? PlacementScope::kOwnNode : PlacementScope::kNone;
}

std::string DeviceShare::ExplainRejection(const PodClass& pod, NodeId node) {
  const GpuRequest request = GpuRequestOf(pod.resources, cluster_.resources());
  gpus_.CatchUp();
  if (request.split) return ExplainSplit(*request.split, gpus_.On(node).gpus);
  if (!request.IsValid()) {
    return fmt::format("asks for {} GPUs, and must ask for part of one card or for {} whole cards",
                       FormatGpus(request.percent), request.Gpus());
  }
  return gpus_.RoomOn(node).ExplainRejection(request);
}

void DeviceShare::Reserve(const PodClass& pod, NodeId node, Allocation& allocation) {
  const GpuRequest request = GpuRequestOf(pod.resources, cluster_.resources());
  if (!request || allocation.Find<GpuAllocation>()) return;
  gpus_.CatchUp();
  AllocateGpus(cluster_, pod, node, gpus_.On(node), ChooseGpus(gpus_.On(node).gpus, request), allocation);
}

}  // namespace stowage
