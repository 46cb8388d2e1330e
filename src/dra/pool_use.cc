#include "dra/pool_use.h"

#include <bit>

#include "dra/claim_ledger.h"

namespace stowage::dra {

PoolUses UseOfPools(const Cluster& cluster) {
  PoolUses uses;
  if (cluster.objects().All<ResourceSlice>().empty()) return uses;
  cluster.index<ClaimLedger>().CatchUp();
  for (const Pool* pool : cluster.index<Inventory>().Pools()) {
    PoolUse& use = uses[{pool->driver(), pool->name()}];
    const Reach& reach = *pool->segments().front().reach;
    use.nodes = pool->spans_nodes() || reach.selector ? "some nodes" : reach.all_nodes ? "all nodes" : reach.node_name;
    use.fault = pool->is_incomplete() ? "incomplete" : pool->duplicate().empty() ? "" : "invalid";
    for (const Segment& segment : pool->segments()) {
      use.devices += segment.devices.size();
      use.in_use += static_cast<size_t>(std::popcount(segment.in_use));
    }
  }
  return uses;
}

}  // namespace stowage::dra
