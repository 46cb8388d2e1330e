#include "framework/feasible_nodes.h"

namespace stowage {

NodeMask& FeasibleNodes::RecordFor(Reason reason) {
  for (Rejection& known : *record_) {
    if (known.plugin == plugin_ && known.reason == reason.text && known.resolvable_by == reason.resolvable_by)
      return known.nodes;
  }
  return record_
      ->emplace_back(Rejection{plugin_, std::string(reason.text), reason.resolvable_by, NodeMask(nodes_.capacity())})
      .nodes;
}

}  // namespace stowage
