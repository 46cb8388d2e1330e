#include "support/devices.h"

#include <fmt/format.h>

namespace stowage::test {

std::string GpuClass(std::string_view spec) {
  return MakeObject("DeviceClass", "gpu", fmt::format("spec: {{{}}}", spec));
}

std::string GpuDevices(int count, std::string_view fields) {
  std::string devices;
  for (int i = 0; i < count; ++i) {
    devices += fmt::format("{{name: gpu-{0}, attributes: {{index: {{int: {0}}}, root: {{int: {1}}}}}, {2}}},", i, i / 2,
                           fields);
  }
  return devices;
}

std::string SliceOn(std::string_view node, std::string_view devices, std::string_view fields) {
  return MakeObject("ResourceSlice", node,
                    fmt::format("spec: {{driver: gpu.example.com, nodeName: {0}, pool: {{name: {0}, generation: 1, "
                                "resourceSliceCount: 1}}, devices: [{1}], {2}}}",
                                node, devices, fields));
}

std::string NodeWithGpus(std::string_view name, int count) { return MakeNode(name) + SliceOn(name, GpuDevices(count)); }

std::string Ask(std::string_view name, int count, std::string_view fields) {
  return fmt::format("{{name: {}, exactly: {{deviceClassName: gpu, {}, {}}}}},", name,
                     count == 0 ? "allocationMode: All" : fmt::format("count: {}", count), fields);
}

std::string Where(std::string_view expression) {
  return fmt::format("selectors: [{{cel: {{expression: \"{}\"}}}}]", expression);
}

std::string ClaimFor(std::string_view name, std::string_view requests, std::string_view fields) {
  return MakeObject("ResourceClaim", name, fmt::format("spec: {{devices: {{requests: [{}], {}}}}}", requests, fields));
}

std::string TemplateFor(std::string_view name, std::string_view requests, std::string_view fields) {
  return MakeObject("ResourceClaimTemplate", name,
                    fmt::format("spec: {{spec: {{devices: {{requests: [{}], {}}}}}}}", requests, fields));
}

std::string UsesClaim(std::string_view name) {
  return fmt::format("resourceClaims: [{{name: gpus, resourceClaimName: {}}}]", name);
}

std::string UsesTemplate(std::string_view name) {
  return fmt::format("resourceClaims: [{{name: gpus, resourceClaimTemplateName: {}}}]", name);
}

std::string HeldBy(std::string_view pod, std::string_view claim, std::string_view node, std::string_view device) {
  return MakeObject(
      "ResourceClaim", claim,
      fmt::format("spec: {{devices: {{requests: [{0}]}}}}, status: {{reservedFor: [{{resource: pods, name: {1}}}], "
                  "allocation: {{devices: {{results: [{{request: r, driver: gpu.example.com, pool: {2}, device: "
                  "{3}}}]}}, nodeSelector: {{nodeSelectorTerms: [{{matchFields: [{{key: metadata.name, operator: In, "
                  "values: [{2}]}}]}}]}}}}}}",
                  Ask("r", 1), pod, node, device),
      fmt::format("uid: claim-{}", claim));
}

MakePod& WithGeneratedClaim(MakePod& pod, std::string_view claim) {
  return pod.Spec(UsesTemplate("one"))
      .Status(fmt::format("resourceClaimStatuses: [{{name: gpus, resourceClaimName: {}}}]", claim));
}

}  // namespace stowage::test
