#include "support/gpus.h"

#include "explain/explanation.h"
#include "plugins/devices/gpus/gpu_allocation.h"
#include "plugins/devices/gpus/gpu_reader.h"

namespace stowage::test {

MakeNode GpuNode(std::string_view name, int cards, int cpus) {
  return MakeNode(name, fmt::format("cpu: {}, memory: 512Gi, nvidia.com/gpu: {}", cpus, cards));
}

MakePod SharePod(std::string_view name, int percent, int cpus) {
  return MakePod(name, fmt::format("cpu: {}, koordinator.sh/gpu: {}", cpus, percent));
}

MakePod WholePod(std::string_view name, int cards, int cpus) {
  return MakePod(name, fmt::format("cpu: {}, nvidia.com/gpu: {}", cpus, cards));
}

MakePod ShareOnCard(std::string_view name, int percent, std::string_view node, int card) {
  const std::string json =
      fmt::format(R"({{"gpu": [{{"minor": {}, "resources": {{"koordinator.sh/gpu-core": "{}"}}}}]}})", card, percent);
  return SharePod(name, percent).On(node).Metadata(Annotation(kDeviceAllocatedAnnotation, json));
}

std::string Annotation(std::string_view key, std::string_view json) {
  return fmt::format("annotations: {{{}: '{}'}}", key, json);
}

Gpus UseOfCards(TestCluster& cluster, std::string_view node) {
  Gpus use;
  for (const Gpu& card : GpusOf(cluster.cluster(), cluster.NodeNamed(node))) use.push_back(card.used);
  return use;
}

Gpus GrantedCards(TestCluster& cluster, std::string_view pod) {
  const AllocationPtr& allocation = cluster.cluster().AllocationOf(cluster.PodNamed(pod));
  const auto* own = PartOf<GpuAllocation>(allocation);
  return own ? own->gpus : Gpus();
}

std::string AnnotationOn(TestCluster& cluster, std::string_view pod, std::string_view key) {
  const std::string* text = cluster.cluster().AnnotationOf(cluster.PodNamed(pod), key);
  return text ? *text : "";
}

Names NearestShortfalls(TestCluster& cluster, std::string_view pod) {
  return Explain(cluster.scheduler(), cluster.PodNamed(pod)).nearest.at(0).shortfalls;
}

}  // namespace stowage::test
