#pragma once

#include "dra/pool_use.h"
#include "report/html/page.h"
#include "status/node_totals.h"
#include "status/risks.h"

namespace stowage {

struct ClusterStatus {
  NodeOverview nodes;
  dra::PoolUses devices;
  Risks risks;
  bool is_of_files = false;
  // What the risks were narrowed to. Either may be empty.
  std::string ns;
  std::string selector;
};

void ReportStatus(const ClusterStatus& status, Output& out);
// `nodes` is the part of a page that shows each node as it is.
Page StatusPage(const ClusterStatus& status, Page nodes);

}  // namespace stowage
