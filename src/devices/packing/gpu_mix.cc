#include "devices/packing/gpu_mix.h"

#include <algorithm>

namespace stowage {
namespace {

struct PodShape {
  const PodClass* pod_class;
  GpuRequest request;
  double pods;

  double Percent() const { return pods * static_cast<double>(request.percent); }
  double Each(ResourceId resource) const { return static_cast<double>(pod_class->demand.Of(resource).requested); }
};

// One waiting pod that no node could ever hold must not outweigh all the others.
bool ExceedsEveryNode(const Cluster& cluster, const PodClass& pod) {
  if (!pod.placed.empty()) return false;
  return std::ranges::any_of(GpuMix::kFeeds, [&](ResourceId feed) {
    const int64_t asked = pod.demand.Of(feed).requested;
    for (const NodeId node : cluster.nodes().all()) {
      if (cluster.resources()[feed].Allocatable(node) >= asked) return false;
    }
    return true;
  });
}

std::vector<PodShape> GpuShapesOf(const Cluster& cluster, const std::vector<PodId>& pods, int32_t most_cards) {
  IdVector<ClassId, int32_t> members(cluster.classes().all().size());
  for (const PodId pod : pods) {
    if (cluster.NodeOf(pod) || cluster.IsPending(pod)) ++members[cluster.ClassOf(pod).id];
  }
  std::vector<PodShape> shapes;
  for (const PodClass& pod_class : cluster.classes().all()) {
    if (members[pod_class.id] == 0) continue;
    const GpuRequest request = GpuRequestOf(pod_class.demand, cluster.resources());
    if (request && request.IsValid() && request.Cards() <= most_cards && !ExceedsEveryNode(cluster, pod_class)) {
      shapes.push_back({&pod_class, request, static_cast<double>(members[pod_class.id])});
    }
  }
  return shapes;
}

GpuMix::Appetite AppetiteFor(ResourceId resource, const std::vector<PodShape>& shapes, double total_percent) {
  GpuMix::Appetite appetite;
  for (const PodShape& shape : shapes) appetite.per_percent += shape.pods * shape.Each(resource) / total_percent;
  if (appetite.per_percent == 0) return appetite;
  for (const PodShape& shape : shapes) {
    const double excess = shape.Each(resource) / appetite.per_percent - static_cast<double>(shape.request.percent);
    appetite.variance += shape.pods * excess * excess / total_percent;
  }
  return appetite;
}

std::vector<GpuMix::Audience> AudiencesOf(const std::vector<PodShape>& shapes, const NodeTable& nodes) {
  std::vector<GpuMix::Audience> audiences;
  FlatMap<uint64_t, size_t> by_rules;
  for (const PodShape& shape : shapes) {
    const PodSpec& spec = *shape.pod_class->spec;
    const auto [entry, is_new] =
        by_rules.try_emplace(MixHash(spec.node_rules.hash(), spec.tolerations.hash()), audiences.size());
    if (is_new) audiences.push_back({.nodes = nodes.Allowed(*spec.node_rules) - nodes.Barred(*spec.tolerations)});
    audiences[entry->second].percent += shape.Percent();
  }
  return audiences;
}

}  // namespace

GpuMix GpuMix::Of(const Cluster& cluster, int32_t most_cards) {
  const std::vector<PodId> pods = cluster.AllPods();
  const std::vector<PodShape> shapes = GpuShapesOf(cluster, pods, most_cards);
  constexpr size_t kVisitsPerShape = 8;
  GpuMix mix{.audiences = AudiencesOf(shapes, cluster.nodes())};
  mix.effort = pods.size() + kVisitsPerShape * shapes.size() + (mix.audiences.size() + 1) * cluster.nodes().size() / 2;
  for (const PodShape& shape : shapes) {
    mix.total_percent += shape.Percent();
    if (shape.request.IsShare()) mix.pods_by_share[shape.request.percent] += shape.pods;
    if (shape.request.Cards() > 1) mix.percent_by_cards[shape.request.Cards()] += shape.Percent();
  }
  for (size_t i = 0; i < kFeeds.size(); ++i) mix.appetites[i] = AppetiteFor(kFeeds[i], shapes, mix.total_percent);
  return mix;
}

}  // namespace stowage
