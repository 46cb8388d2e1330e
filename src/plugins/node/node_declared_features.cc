#include "plugins/node/node_declared_features.h"

#include "base/text.h"

namespace stowage {

NodeDeclaredFeatures::NodeDeclaredFeatures(const PluginContext& context)
    : nodes_(context.cluster.nodes()),
      names_missing_features_(!context.features.hides_missing_node_features),
      lacking_(context.cluster) {
  if (!context.features.node_declared_features) unchecked_ = {UINT32_MAX};
  if (!context.features.nodes_declare_bind_mount_options) unchecked_.Add(NodeFeature::kBindMountOptions);
}

std::string NodeDeclaredFeatures::NamesMissingOn(NodeId node, NodeFeatures required) const {
  const NodeFeatures missing = required.Without(nodes_[node].declared_features);
  std::vector<std::string_view> names;
  for (size_t i = 0; i < kNodeFeatureNames.size(); ++i) {
    if (missing.Has(static_cast<NodeFeature>(i))) names.push_back(kNodeFeatureNames.at(i));
  }
  return Join(names, ", ");
}

void NodeDeclaredFeatures::Filter(const PodClass& pod, FeasibleNodes& feasible) {
  const NodeFeatures required = RequiredBy(pod);
  if (required.empty()) return;
  const NodeMask& lacking = lacking_.Get(required.bits, nodes_.epoch(), [&] {
    NodeMask found = nodes_.None();
    for (const NodeId node : nodes_.all()) found.Set(node, !required.Without(nodes_[node].declared_features).empty());
    return found;
  });
  if (!names_missing_features_ || !feasible.records_reasons())
    return feasible.Reject(lacking, {"node(s) didn't match Pod's required features"});
  for (const NodeId node : lacking) {
    feasible.Reject(
        node, {"node declared features check failed - unsatisfied requirements: " + NamesMissingOn(node, required)});
  }
}

std::string NodeDeclaredFeatures::ExplainRejection(const PodClass& pod, NodeId node) {
  return "its kubelet does not declare " + NamesMissingOn(node, RequiredBy(pod));
}

}  // namespace stowage
