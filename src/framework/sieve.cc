#include "framework/sieve.h"

namespace stowage {

NodeMask& Sieve::RecordFor(Reason reason) {
  for (Rejection& known : *record_) {
    if (known.plugin == plugin_ && known.reason == reason.text && known.cure == reason.cure) return known.nodes;
  }
  return record_->emplace_back(Rejection{plugin_, std::string(reason.text), reason.cure, NodeMask(nodes_.capacity())})
      .nodes;
}

}  // namespace stowage
