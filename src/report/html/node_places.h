#pragma once

#include "cluster/node_table.h"
#include "report/html/page.h"

namespace stowage {

// Says of each node in the page's lists which pool and zone it is in, since a cloud's node names tell a reader nothing.
void AddPoolsAndZones(const NodeTable& nodes, std::string_view pool_label, Page& page);

}  // namespace stowage
