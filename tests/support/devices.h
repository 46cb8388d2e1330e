#pragma once

#include <string>
#include <string_view>

#include "support/manifests.h"

// Terse manifests for dynamic resource allocation. Every device is of the driver gpu.example.com and the class gpu.
namespace stowage::test {

std::string GpuClass(std::string_view spec = "");
// Devices named gpu-0 and up, each with its `index`, and two to a `root`. `fields` are added to each.
std::string GpuDevices(int count, std::string_view fields = "");
// A pool of one slice, named after its node.
std::string SliceOn(std::string_view node, std::string_view devices, std::string_view fields = "");
// A Node and its slice.
std::string NodeWithGpus(std::string_view name, int count);

// An entry of a claim's requests. A count of 0 asks for all.
std::string Ask(std::string_view name, int count, std::string_view fields = "");
// The field of a request that has this one selector.
std::string Where(std::string_view expression);
// `fields` go beside the requests.
std::string ClaimFor(std::string_view name, std::string_view requests, std::string_view fields = "");
std::string TemplateFor(std::string_view name, std::string_view requests, std::string_view fields = "");
// The field of a pod's spec, with one entry called "gpus".
std::string UsesClaim(std::string_view name);
std::string UsesTemplate(std::string_view name);

// A stored claim for one device, which it has on `node`, reserved for the pod of this name.
std::string HeldBy(std::string_view pod, std::string_view claim, std::string_view node, std::string_view device);
// Makes it a pod whose claim from the template "one" is `claim`.
MakePod& WithGeneratedClaim(MakePod& pod, std::string_view claim);

}  // namespace stowage::test
