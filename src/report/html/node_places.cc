#include "report/html/node_places.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "model/node_pool.h"

namespace stowage {

void AddPoolsAndZones(const NodeTable& nodes, std::string_view pool_label, Page& page) {
  const auto place_of = [&](std::string_view name) -> std::array<std::string, 2> {
    const std::optional<NodeId> node = nodes.Find(name);
    if (!node) return {};
    return {std::string(PoolOf(nodes[*node], pool_label)), std::string(nodes[*node].meta.labels.Value(kZoneLabel))};
  };
  for (Page::Load& load : page.loads) {
    for (Page::Load::Row& row : load.rows) row.place = place_of(row.node);
  }
  for (Page::Listing& listing : page.listings) {
    const auto column = std::ranges::find(listing.columns, "Node");
    if (column == listing.columns.end()) continue;
    const auto at = column - listing.columns.begin();
    const auto pool = std::ranges::find(listing.columns, "Pool");
    const size_t from = pool == listing.columns.end() ? 0 : 1;
    const auto after = from == 0 ? at : pool - listing.columns.begin();
    const auto add_after = [&](std::vector<std::string>& row, const std::array<std::string, 2>& cells) {
      row.insert(row.begin() + after + 1, cells.begin() + from, cells.end());
    };
    add_after(listing.columns, {"Pool", "Zone"});
    for (std::vector<std::string>& row : listing.rows) add_after(row, place_of(row[at]));
  }
}

}  // namespace stowage
