#include "plugins/default_registry.h"

#include "plugins/cpu_pinning.h"
#include "plugins/default_binder.h"
#include "plugins/default_preemption.h"
#include "plugins/device_groups.h"
#include "plugins/device_share.h"
#include "plugins/dynamic_resources.h"
#include "plugins/gpu_packing.h"
#include "plugins/image_locality.h"
#include "plugins/inter_pod_affinity.h"
#include "plugins/node_affinity.h"
#include "plugins/node_name.h"
#include "plugins/node_ports.h"
#include "plugins/node_resources_balanced_allocation.h"
#include "plugins/node_resources_fit.h"
#include "plugins/node_unschedulable.h"
#include "plugins/node_volume_limits.h"
#include "plugins/numa_alignment.h"
#include "plugins/pod_topology_spread.h"
#include "plugins/priority_sort.h"
#include "plugins/scheduling_gates.h"
#include "plugins/taint_toleration.h"
#include "plugins/volume_binding.h"
#include "plugins/volume_restrictions.h"
#include "plugins/volume_zone.h"

namespace stowage {

Registry DefaultRegistry() {
  using enum Point;
  return {
      TypeOf<SchedulingGates>(),
      TypeOf<PrioritySort>(),
      TypeOf<NodeUnschedulable>(),
      TypeOf<NodeName>(),
      TypeOf<TaintToleration>({.default_weight = 3}),
      TypeOf<NodeAffinity>({.default_weight = 2}),
      TypeOf<NodePorts>(),
      TypeOf<NodeResourcesFit>(),
      TypeOf<VolumeRestrictions>(),
      TypeOf<NodeVolumeLimits>(),
      TypeOf<VolumeBinding>({.idle_points = {kScore}}),
      TypeOf<VolumeZone>(),
      TypeOf<PodTopologySpread>({.default_weight = 2}),
      TypeOf<InterPodAffinity>({.default_weight = 2}),
      TypeOf<DynamicResources>({.idle_points = {kPreEnqueue, kPreFilter, kFilter, kPostFilter, kScore, kReserve}}),
      TypeOf<DeviceShare>({.judged_resources = DeviceShare::JudgedResources()}),
      TypeOf<DeviceGroups>(),
      TypeOf<GpuPacking>({.on_by_default = false}),
      TypeOf<CpuPinning>(),
      TypeOf<NumaAlignment>(),
      TypeOf<DefaultPreemption>({.idle_points = {kPreEnqueue}}),
      TypeOf<NodeResourcesBalancedAllocation>(),
      TypeOf<ImageLocality>(),
      TypeOf<DefaultBinder>(),
  };
}

}  // namespace stowage
