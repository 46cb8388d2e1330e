#include "controllers/node_copies.h"

#include <fmt/format.h>

#include <algorithm>

namespace stowage {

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

}  // namespace stowage
