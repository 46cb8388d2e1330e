#include "controllers/node_selection.h"

#include <algorithm>

#include "base/text.h"
#include "model/selector.h"

namespace stowage {
namespace {

Result<std::vector<const Node*>> NodesOfTarget(std::span<const Node* const> nodes, std::string_view flag,
                                               const std::string& target) {
  const Result<const Node*> named = FindNamedNode(nodes, flag, target);
  if (named) return std::vector{*named};
  const Result<Selector> selector = Selector::Parse(target);
  if (!selector) return Fail("{}: {}", flag, selector.error().message);
  std::vector<const Node*> matched;
  std::ranges::copy_if(nodes, std::back_inserter(matched),
                       [&](const Node* node) { return selector->Matches(node->meta.labels); });
  if (!matched.empty() && !selector->SelectsEverything()) return matched;
  if (target.find_first_of("=!( ") == std::string::npos) return Fail(named.error());
  return Fail("{}: no node has labels that match \"{}\"", flag, target);
}

}  // namespace

Result<const Node*> FindNamedNode(std::span<const Node* const> nodes, std::string_view flag, std::string_view name) {
  std::vector<std::string_view> names;
  for (const Node* node : nodes) {
    if (node->meta.name == name) return node;
    names.emplace_back(node->meta.name);
  }
  if (names.empty()) return Fail("{}: the input has no nodes", flag);
  return Fail("{}: there is no node \"{}\"{}", flag, name, Suggest(name, names));
}

Result<std::vector<const Node*>> SelectNodes(std::span<const Node* const> nodes, std::string_view flag,
                                             const std::vector<std::string>& targets) {
  std::vector<const Node*> selected;
  for (const std::string& target : targets) {
    STOWAGE_ASSIGN(const std::vector<const Node*> matched, NodesOfTarget(nodes, flag, target));
    selected.insert(selected.end(), matched.begin(), matched.end());
  }
  std::ranges::sort(selected, {}, [](const Node* node) -> const std::string& { return node->meta.name; });
  selected.erase(std::ranges::unique(selected).begin(), selected.end());
  return selected;
}

}  // namespace stowage
