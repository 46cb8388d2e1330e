#pragma once

#include <functional>
#include <string>
#include <vector>

#include "model/node.h"

namespace stowage {

// A new, healthy node like `model`, under the first free name of the form MODEL-new-N.
Node CopyOfNode(const Node& model, const std::function<bool(const std::string&)>& is_taken, size_t first_number = 1);

}  // namespace stowage
