#include "support/manifests.h"

#include <fmt/core.h>

namespace stowage::test {
namespace {

std::string NameFields(std::string_view key) {
  const size_t slash = key.find('/');
  if (slash == std::string_view::npos) return fmt::format("name: '{}'", key);
  return fmt::format("namespace: '{}', name: '{}'", key.substr(0, slash), key.substr(slash + 1));
}

}  // namespace

Manifest::Manifest(std::string_view kind, std::string_view key) : kind_(kind), metadata_(NameFields(key)) {}

void Manifest::Append(std::string& list, std::string_view more) {
  if (!more.empty()) list.append(list.empty() ? "" : ", ").append(more);
}

Manifest::operator std::string() const {
  std::string spec = spec_;
  if (kind_ == "Pod")
    Append(spec, fmt::format("containers: [{{name: main, resources: {{{}}}, {}}}]", resources_, container_));
  return fmt::format("---\nkind: {}\nmetadata: {{{}, labels: {{{}}}}}\nspec: {{{}}}\nstatus: {{{}}}\n", kind_,
                     metadata_, labels_, spec, status_);
}

std::string operator+(const Manifest& a, const Manifest& b) { return std::string(a).append(std::string(b)); }
std::string operator+(const std::string& a, const Manifest& b) { return std::string(a).append(std::string(b)); }
std::string operator+(const Manifest& a, const std::string& b) { return std::string(a).append(b); }

MakeNode::MakeNode(std::string_view name, std::string_view allocatable) : Manifest("Node", name) {
  labels_ = fmt::format("kubernetes.io/hostname: '{}'", name);
  status_ = fmt::format("allocatable: {{{}{}}}",
                        allocatable.find("pods:") == std::string_view::npos ? "pods: 110, " : "", allocatable);
}

MakeNode& MakeNode::Labels(std::string_view labels) { return Append(labels_, labels), *this; }
MakeNode& MakeNode::Zone(std::string_view zone) { return Labels(fmt::format("topology.kubernetes.io/zone: {}", zone)); }
MakeNode& MakeNode::Taint(std::string_view key, std::string_view effect, std::string_view value) {
  return Spec(fmt::format("taints: [{{key: {}, effect: {}, value: '{}'}}]", key, effect, value));
}
MakeNode& MakeNode::Metadata(std::string_view fields) { return Append(metadata_, fields), *this; }
MakeNode& MakeNode::Spec(std::string_view fields) { return Append(spec_, fields), *this; }
MakeNode& MakeNode::Status(std::string_view fields) { return Append(status_, fields), *this; }

MakePod::MakePod(std::string_view key, std::string_view requests) : Manifest("Pod", key) {
  resources_ = fmt::format("requests: {{{}}}", requests);
}

MakePod& MakePod::On(std::string_view node) { return Spec(fmt::format("nodeName: '{}'", node)); }
MakePod& MakePod::Labels(std::string_view labels) { return Append(labels_, labels), *this; }
MakePod& MakePod::Priority(int priority) { return Spec(fmt::format("priority: {}", priority)); }
MakePod& MakePod::OwnedBy(std::string_view kind, std::string_view name) {
  return Metadata(fmt::format("ownerReferences: [{{kind: {0}, name: {1}, uid: {1}, controller: true}}]", kind, name));
}
MakePod& MakePod::Claim(std::string_view name) {
  return Spec(fmt::format("volumes: [{{name: data, persistentVolumeClaim: {{claimName: {}}}}}]", name));
}
MakePod& MakePod::Limits(std::string_view limits) {
  return Append(resources_, fmt::format("limits: {{{}}}", limits)), *this;
}
MakePod& MakePod::Container(std::string_view fields) { return Append(container_, fields), *this; }
MakePod& MakePod::Metadata(std::string_view fields) { return Append(metadata_, fields), *this; }
MakePod& MakePod::Spec(std::string_view fields) { return Append(spec_, fields), *this; }
MakePod& MakePod::Status(std::string_view fields) { return Append(status_, fields), *this; }

std::string MakeObject(std::string_view kind, std::string_view key, std::string_view body, std::string_view metadata) {
  return fmt::format("---\n{{kind: {}, metadata: {{{}, {}}}, {}}}\n", kind, NameFields(key), metadata, body);
}

}  // namespace stowage::test
