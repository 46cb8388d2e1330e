#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/result.h"
#include "model/node.h"

// The nodes that a flag names. Errors begin with `flag`.
namespace stowage {

// By its name, as kubectl prints it in "node/NAME", or as a narrow table does, without its domain.
bool IsCalled(const Node& node, std::string_view name);

// Each target is a node's name or a label selector, and must match a node. The result is in order of name.
[[nodiscard]] Result<std::vector<const Node*>> SelectNodes(std::span<const Node* const> nodes, std::string_view flag,
                                                           const std::vector<std::string>& targets);

}  // namespace stowage
