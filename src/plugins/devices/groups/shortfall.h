#pragma once

#include <span>
#include <string>

#include "plugins/devices/groups/group_layout.h"
#include "plugins/devices/groups/group_request.h"

namespace stowage {

// One sentence on why a request does not fit a node's groups.
std::string GroupShortfall(const GroupRequest& request, const GroupLayout& layout, std::span<const int64_t> used);

}  // namespace stowage
