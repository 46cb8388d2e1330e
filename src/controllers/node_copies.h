#pragma once

#include <functional>
#include <string>
#include <vector>

#include "model/object_store.h"

namespace stowage {

// A new, healthy node like `model`, under the first free name of the form MODEL-new-N.
Node CopyOfNode(const Node& model, const std::function<bool(const std::string&)>& is_taken, size_t first_number = 1);

// What describes `model` besides its Node, for `copy`: volume limits, devices, CPU topology and local storage.
std::vector<Object> CopiesOfNodeObjects(const ObjectStore& objects, const Node& model, const Node& copy);

}  // namespace stowage
