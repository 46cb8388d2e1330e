#include "plugins/default_registry.h"

#include "dra/plugin/device_packing.h"
#include "dra/plugin/dynamic_resources.h"
#include "plugins/cpus/cpu_pinning.h"
#include "plugins/cpus/numa_alignment.h"
#include "plugins/default_binder.h"
#include "plugins/devices/device_groups.h"
#include "plugins/devices/device_share.h"
#include "plugins/devices/gpu_packing.h"
#include "plugins/gangs/capacity_scheduling.h"
#include "plugins/gangs/gang_scheduling.h"
#include "plugins/node/image_locality.h"
#include "plugins/node/node_affinity.h"
#include "plugins/node/node_declared_features.h"
#include "plugins/node/node_name.h"
#include "plugins/node/node_ports.h"
#include "plugins/node/node_unschedulable.h"
#include "plugins/node/taint_toleration.h"
#include "plugins/preemption/default_preemption.h"
#include "plugins/queue/priority_sort.h"
#include "plugins/queue/scheduling_gates.h"
#include "plugins/resources/node_resources_balanced_allocation.h"
#include "plugins/resources/node_resources_fit.h"
#include "plugins/topology/inter_pod_affinity.h"
#include "plugins/topology/pod_topology_spread.h"
#include "plugins/volumes/capacity_scorer.h"
#include "plugins/volumes/node_volume_limits.h"
#include "plugins/volumes/volume_restrictions.h"
#include "plugins/volumes/volume_zone.h"

namespace stowage {

Registry DefaultRegistry() {
  using enum ExtensionPoint;
  return {
      RegistrationOf<SchedulingGates>(),
      RegistrationOf<PrioritySort>(),
      RegistrationOf<NodeUnschedulable>(),
      RegistrationOf<NodeName>(),
      RegistrationOf<TaintToleration>({.default_weight = 3}),
      RegistrationOf<NodeAffinity>({.default_weight = 2}),
      RegistrationOf<GangScheduling>({.ignored_points = {kPreEnqueue, kPostFilter, kScore, kReserve}}),
      RegistrationOf<NodePorts>(),
      RegistrationOf<NodeResourcesFit>(),
      RegistrationOf<VolumeRestrictions>(),
      RegistrationOf<NodeVolumeLimits>(),
      VolumeBindingRegistration(),
      RegistrationOf<VolumeZone>(),
      RegistrationOf<PodTopologySpread>({.default_weight = 2}),
      RegistrationOf<InterPodAffinity>({.default_weight = 2}),
      RegistrationOf<DynamicResources>({.default_weight = 2, .judged_resources = {std::string(dra::kBackedResources)}}),
      RegistrationOf<DeviceShare>({.judged_resources = DeviceShare::JudgedResources()}),
      RegistrationOf<DeviceGroups>(),
      RegistrationOf<GpuPacking>({.on_by_default = false}),
      RegistrationOf<DevicePacking>({.on_by_default = false}),
      RegistrationOf<CpuPinning>(),
      RegistrationOf<NumaAlignment>(),
      RegistrationOf<DefaultPreemption>({.ignored_points = {kPreEnqueue}}),
      RegistrationOf<CapacityScheduling>({.on_by_default = false, .ignored_points = {kReserve}}),
      RegistrationOf<Coscheduling>({.on_by_default = false,
                                    .ignored_points = {kPreEnqueue, kPreFilter, kFilter, kPostFilter, kScore, kReserve},
                                    .yields_queue_sort = true}),
      RegistrationOf<NodeResourcesBalancedAllocation>(),
      RegistrationOf<ImageLocality>(),
      RegistrationOf<DefaultBinder>(),
      RegistrationOf<NodeDeclaredFeatures>(),
  };
}

}  // namespace stowage
