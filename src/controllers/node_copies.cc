#include "controllers/node_copies.h"

#include <fmt/format.h>

#include <algorithm>

namespace stowage {
namespace {

template <class T>
void CopyNodeObject(const ObjectStore& objects, const std::string& model, const std::string& name,
                    std::vector<Object>& copies) {
  const T* original = objects.Find<T>(model);
  if (!original) return;
  T copy = *original;
  copy.meta.name = name;
  copy.meta.annotations = copy.meta.annotations.Without(kPodCpuAllocsAnnotation);
  if constexpr (std::is_same_v<T, NodeTopology>) {
    for (NodeTopology::Zone& zone : copy.zones) zone.available = zone.allocatable;
  }
  copies.emplace_back(std::move(copy));
}

}  // namespace

Node CopyOfNode(const Node& model, const std::function<bool(const std::string&)>& is_taken, size_t first_number) {
  Node copy{.meta = {.annotations = model.meta.annotations}, .allocatable = model.allocatable};
  do {
    copy.meta.name = fmt::format("{}-new-{}", model.meta.name, first_number++);
  } while (is_taken(copy.meta.name));
  // Storage drivers keep labels of their own that hold the node's name.
  std::vector<Label> labels(model.meta.labels.begin(), model.meta.labels.end());
  for (Label& label : labels) {
    if (label.key == kHostnameLabel || label.value == model.meta.name) label.value = copy.meta.name;
  }
  copy.meta.labels = Labels(std::move(labels));
  std::ranges::remove_copy_if(model.taints, std::back_inserter(copy.taints), &Taint::ReportsCondition);
  return copy;
}

std::vector<Object> CopiesOfNodeObjects(const ObjectStore& objects, const Node& model, const Node& copy) {
  std::vector<Object> copies;
  CopyNodeObject<CsiNode>(objects, model.meta.name, copy.meta.name, copies);
  CopyNodeObject<NodeDevices>(objects, model.meta.name, copy.meta.name, copies);
  CopyNodeObject<NodeTopology>(objects, model.meta.name, copy.meta.name, copies);
  for (const auto& [key, capacity] : objects.All<StorageCapacity>()) {
    if (!capacity.nodes.Matches(model.meta.labels) || capacity.nodes.Matches(copy.meta.labels)) continue;
    StorageCapacity own = capacity;
    own.meta.name += "-" + copy.meta.name;
    own.nodes = Selector::Of(copy.meta.labels);
    copies.emplace_back(std::move(own));
  }
  return copies;
}

}  // namespace stowage
