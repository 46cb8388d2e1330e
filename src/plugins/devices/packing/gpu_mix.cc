#include "plugins/devices/packing/gpu_mix.h"

#include <algorithm>

namespace stowage {
namespace {

struct PodShape {
  const PodClass* pod_class;
  GpuRequest request;
  double pods;

  double Percent() const { return pods * static_cast<double>(request.percent); }
  double Each(ResourceId resource) const { return static_cast<double>(pod_class->resources.Of(resource).requested); }
};

// One waiting pod that no node could ever hold must not outweigh all the others.
bool ExceedsEveryNode(const Cluster& cluster, const PodClass& pod) {
  if (!pod.placed.empty()) return false;
  return std::ranges::any_of(GpuMix::kHostResources, [&](ResourceId resource) {
    const int64_t asked = pod.resources.Of(resource).requested;
    for (const NodeId node : cluster.nodes().all()) {
      if (cluster.resources()[resource].Allocatable(node) >= asked) return false;
    }
    return true;
  });
}

std::vector<PodShape> GpuShapesOf(const Cluster& cluster, const std::vector<PodId>& pods, int32_t most_gpus) {
  IdVector<ClassId, int32_t> members(cluster.classes().all().size());
  for (const PodId pod : pods) {
    if (cluster.NodeOf(pod) || cluster.IsPending(pod)) ++members[cluster.ClassOf(pod).id];
  }
  std::vector<PodShape> shapes;
  for (const PodClass& pod_class : cluster.classes().all()) {
    if (members[pod_class.id] == 0) continue;
    const GpuRequest request = GpuRequestOf(pod_class.resources, cluster.resources());
    if (request && request.IsValid() && request.Gpus() <= most_gpus && !ExceedsEveryNode(cluster, pod_class)) {
      shapes.push_back({&pod_class, request, static_cast<double>(members[pod_class.id])});
    }
  }
  return shapes;
}

GpuMix::HostUse HostUseOf(ResourceId resource, const std::vector<PodShape>& shapes, double total_percent) {
  GpuMix::HostUse use;
  for (const PodShape& shape : shapes) use.per_percent += shape.pods * shape.Each(resource) / total_percent;
  if (use.per_percent == 0) return use;
  for (const PodShape& shape : shapes) {
    const double excess = shape.Each(resource) / use.per_percent - static_cast<double>(shape.request.percent);
    use.variance += shape.pods * excess * excess / total_percent;
  }
  return use;
}

std::vector<GpuMix::EligibleGroup> EligibleGroupsOf(const std::vector<PodShape>& shapes, const NodeTable& nodes) {
  std::vector<GpuMix::EligibleGroup> groups;
  FlatMap<uint64_t, size_t> by_rules;
  for (const PodShape& shape : shapes) {
    const PodSpec& spec = *shape.pod_class->spec;
    const auto [entry, is_new] =
        by_rules.try_emplace(MixHash(spec.node_constraints.hash(), spec.tolerations.hash()), groups.size());
    if (is_new) groups.push_back({.nodes = nodes.Allowed(*spec.node_constraints) - nodes.Barred(*spec.tolerations)});
    groups[entry->second].percent += shape.Percent();
  }
  return groups;
}

}  // namespace

GpuMix GpuMix::Of(const Cluster& cluster, int32_t most_gpus) {
  const std::vector<PodId> pods = cluster.AllPods();
  const std::vector<PodShape> shapes = GpuShapesOf(cluster, pods, most_gpus);
  constexpr size_t kVisitsPerShape = 8;
  GpuMix mix{.groups = EligibleGroupsOf(shapes, cluster.nodes())};
  mix.effort = pods.size() + kVisitsPerShape * shapes.size() + (mix.groups.size() + 1) * cluster.nodes().size() / 2;
  for (const PodShape& shape : shapes) {
    mix.total_percent += shape.Percent();
    if (shape.request.IsShare()) mix.pods_by_share[shape.request.percent] += shape.pods;
    if (shape.request.Gpus() > 1) mix.percent_by_gpus[shape.request.Gpus()] += shape.Percent();
  }
  for (size_t i = 0; i < kHostResources.size(); ++i)
    mix.host_use[i] = HostUseOf(kHostResources[i], shapes, mix.total_percent);
  return mix;
}

}  // namespace stowage
