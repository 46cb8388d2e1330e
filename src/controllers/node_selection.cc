#include "controllers/node_selection.h"

#include <algorithm>
#include <map>

#include "base/text.h"
#include "model/node_pool.h"
#include "model/selector.h"

namespace stowage {
namespace {

// For "general", "pool=general" or "nodegroup=genral", where the nodes have nodegroup=general.
std::string SuggestNodeLabel(std::span<const Node* const> nodes, std::string_view target) {
  const std::string_view key = target.substr(0, target.find('='));
  const std::string_view value = target.substr(target.rfind('=') + 1);
  const bool has_key = std::ranges::any_of(nodes, [&](const Node* node) { return node->meta.labels.Has(key); });
  std::map<std::string_view, std::string_view> keys;  // By value.
  for (const Node* node : nodes) {
    const std::string_view pool = PoolOf(*node);
    for (const Label& label : node->meta.labels) {
      if (has_key ? label.key == key : label.value == pool) keys.try_emplace(label.value, label.key);
    }
  }
  std::vector<std::string_view> values;
  values.reserve(keys.size());
  for (const auto& [each, its_key] : keys) values.push_back(each);
  const std::string_view nearest = NearestName(value, values);
  return nearest.empty() ? "" : fmt::format("; did you mean \"{}={}\"?", keys[nearest], nearest);
}

Result<std::vector<const Node*>> NodesOfTarget(std::span<const Node* const> nodes, std::string_view flag,
                                               const std::string& target) {
  if (nodes.empty()) return Fail("{}: the input has no nodes", flag);
  const auto those = [&](auto is_meant) {
    std::vector<const Node*> meant;
    std::ranges::copy_if(nodes, std::back_inserter(meant), is_meant);
    return meant;
  };
  if (auto named = those([&](const Node* node) { return node->meta.name == target; }); !named.empty()) return named;
  const Result<Selector> selector = Selector::Parse(target);
  if (selector && !selector->SelectsEverything()) {
    auto matched = those([&](const Node* node) { return selector->Matches(node->meta.labels); });
    if (!matched.empty()) return matched;
  }
  auto called = those([&](const Node* node) { return IsCalled(*node, target); });
  if (called.size() == 1) return called;
  if (called.size() > 1)
    return Fail("{}: {} may mean {} or {}; give the whole name", flag, target, called[0]->meta.name,
                called[1]->meta.name);
  if (!selector) return Fail("{}: {}", flag, selector.error().message);

  const std::string label = target.find_first_of("!(, ") == std::string::npos ? SuggestNodeLabel(nodes, target) : "";
  if (target.find_first_of("=!( ") != std::string::npos)
    return Fail("{}: no node has labels that match \"{}\"{}", flag, target, label);
  std::vector<std::string_view> names;
  names.reserve(nodes.size());
  for (const Node* node : nodes) names.emplace_back(node->meta.name);
  const bool is_pool = std::ranges::any_of(nodes, [&](const Node* node) { return PoolOf(*node) == target; });
  return Fail("{}: there is no node \"{}\"{}", flag, target, is_pool ? label : Suggest(target, names, label));
}

}  // namespace

bool IsCalled(const Node& node, std::string_view name) {
  for (const std::string_view kind : {"node/", "nodes/", "no/"}) {
    if (name.starts_with(kind)) name.remove_prefix(kind.size());
  }
  if (constexpr std::string_view kCut = "…"; name.ends_with(kCut)) name.remove_suffix(kCut.size());
  const std::string_view whole = node.meta.name;
  return name == whole || name == whole.substr(0, whole.find('.'));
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
