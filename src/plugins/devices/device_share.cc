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

}  // namespace

PluginInputs DeviceShare::Inputs() {
  return {.watches = {{.kind = &kDeviceKind, .optional = true}},
          .annotations = {{.key = kDeviceAllocatedAnnotation, .records_allocation = true}}};
}

std::vector<std::string> DeviceShare::JudgedResources() {
  return {std::string(kKoordGpu), std::string(kKoordGpuCore), std::string(kKoordGpuMemoryRatio)};
}

DeviceShare::DeviceShare(const PluginContext& context) : cluster_(context.cluster), gpus_(cluster_.index<GpuIndex>()) {}

void DeviceShare::Filter(const PodClass& pod, FeasibleNodes& feasible) {
  const GpuRequest request = GpuRequestOf(pod.resources, cluster_.resources());
  if (!request) return;
  if (!request.IsValid()) {
    return feasible.RejectAll({"node(s) can't give a GPU request above 100 that is not a multiple of 100"});
  }
  gpus_.CatchUp();
  evaluated_ = feasible.nodes();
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
  if (!request.IsValid()) {
    return fmt::format("asks for {} GPUs, and must ask for part of one card or for {} whole cards",
                       FormatGpus(request.percent), request.Gpus());
  }
  gpus_.CatchUp();
  return gpus_.RoomOn(node).ExplainRejection(request);
}

void DeviceShare::Reserve(const PodClass& pod, NodeId node, Allocation& allocation) {
  const GpuRequest request = GpuRequestOf(pod.resources, cluster_.resources());
  if (!request || allocation.Find<GpuAllocation>()) return;
  gpus_.CatchUp();
  AllocateGpus(cluster_, pod, node, gpus_.On(node), ChooseGpus(gpus_.On(node).gpus, request), allocation);
}

}  // namespace stowage
