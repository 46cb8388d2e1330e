#include "support/gangs.h"

#include <fmt/format.h>

namespace stowage::test {

std::string MakeGroup(std::string_view api_version, std::string_view key, std::string_view spec,
                      std::string_view kind) {
  return MakeObject(kind, key, fmt::format("apiVersion: {}, spec: {{{}}}", api_version, spec));
}

std::string MakeGang(std::string_view key, int minimum, std::string_view more) {
  return MakeGroup(kKubernetesApi, key, fmt::format("schedulingPolicy: {{gang: {{minCount: {}}}}}, {}", minimum, more));
}

MakePod MakeMember(std::string_view gang, int number, int cpus) {
  MakePod pod(fmt::format("{}-{}", gang, number), fmt::format("cpu: {}", cpus));
  pod.Spec(fmt::format("schedulingGroup: {{podGroupName: {}}}", gang.substr(gang.find('/') + 1)));
  return pod;
}

std::string MakeGpuSlice(std::string_view node, int devices) {
  std::string list;
  for (int i = 0; i < devices; ++i) list += fmt::format("{{name: gpu-{}}}, ", i);
  return MakeGroup(kResourceApi, "gpu", "", "DeviceClass") +
         MakeGroup(kResourceApi, node,
                   fmt::format("driver: gpu.example.com, nodeName: {0}, devices: [{1}], "
                               "pool: {{name: {0}, generation: 1, resourceSliceCount: 1}}",
                               node, list),
                   "ResourceSlice");
}

std::string GpuClaimSpec(int devices) {
  return fmt::format("devices: {{requests: [{{name: gpu, exactly: {{deviceClassName: gpu, count: {}}}}}]}}", devices);
}

std::string MakeNodes(std::string_view prefix, int count, int cpus, std::string_view labels) {
  std::string nodes;
  for (int i = 0; i < count; ++i) {
    MakeNode node(fmt::format("{}{}", prefix, i), fmt::format("cpu: {}", cpus));
    nodes = nodes + (labels.empty() ? node : node.Labels(labels));
  }
  return nodes;
}

}  // namespace stowage::test
