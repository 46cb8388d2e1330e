#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/node_mask.h"

namespace stowage {

// What could lift a rejection.
enum class ResolvableBy {
  kNothing,                      // Nothing short of changing the pod or the node.
  kFreeResources,                // Freeing the resources that FilterPlugin::CountedResources names, and nothing else.
  kPodRemoval,                   // Pods leaving.
  kPodRemovalWithoutPreemption,  // Pods leaving, though no pod may be preempted for it.
  kPodAddition,                  // Another pod arriving.
  kPodRemovalOrAddition,         // Pods leaving, or arriving elsewhere.
};

struct Reason {
  std::string_view text;  // In upstream's words, where it has any.
  ResolvableBy resolvable_by = ResolvableBy::kNothing;
};

// Nodes that one plugin turned down for one reason.
struct Rejection {
  std::string_view plugin;
  std::string reason;
  ResolvableBy resolvable_by = ResolvableBy::kNothing;
  NodeMask nodes;
  bool is_error = false;  // See FeasibleNodes::FailOn.

  bool BarsPreemption() const {
    return resolvable_by == ResolvableBy::kNothing || resolvable_by == ResolvableBy::kPodRemovalWithoutPreemption;
  }
  bool PodRemovalMayResolve() const {
    return resolvable_by != ResolvableBy::kNothing && resolvable_by != ResolvableBy::kPodAddition;
  }
  bool PodAdditionMayResolve() const {
    return resolvable_by == ResolvableBy::kPodAddition || resolvable_by == ResolvableBy::kPodRemovalOrAddition;
  }
};

// The nodes still in the running for a pod. A filter states its rule once, by rejecting nodes with a reason; the same
// code then serves a decision, which ignores the reasons, and an explanation, which records them.
class FeasibleNodes {
 public:
  explicit FeasibleNodes(NodeMask& nodes) : nodes_(nodes) {}
  FeasibleNodes(NodeMask& nodes, std::string_view plugin, std::vector<Rejection>& record)
      : nodes_(nodes), plugin_(plugin), record_(&record), evaluated_(nodes) {}

  const NodeMask& nodes() const { return nodes_; }
  // Whether reasons are wanted. A filter may skip work that only tells one reason from another.
  bool records_reasons() const { return record_ != nullptr; }
  // Where they are not, a filter may remove nodes itself.
  NodeMask& nodes_to_narrow() {
    STOWAGE_ASSERT(!record_);
    return nodes_;
  }
  // The nodes that a filter with several reasons for one node must look at.
  const NodeMask& evaluated() const { return record_ ? evaluated_ : nodes_; }

  // A node that has been rejected already gets no second reason from these.
  void Restrict(const NodeMask& passing, Reason reason) {
    if (record_) Record(nodes_ - passing, reason);
    nodes_ &= passing;
  }
  void Reject(const NodeMask& failing, Reason reason) {
    if (record_) Record(nodes_ & failing, reason);
    nodes_ -= failing;
  }
  void Reject(NodeId node, Reason reason) {
    if (record_ && nodes_.Has(node)) RecordFor(reason).Add(node);
    nodes_.Remove(node);
  }
  void RejectAll(Reason reason) { Reject(NodeMask(nodes_), reason); }
  // An error on a node that the other filters pass, which fails the pod on every node.
  void FailOn(NodeId node, std::string_view error) {
    if (!record_) return nodes_.Reset(nodes_.capacity());
    Reject(node, {error});
    for (Rejection& each : *record_) each.is_error |= each.plugin == plugin_ && each.reason == error;
  }

  // These add a reason even to a node that has one.
  void RestrictWithExtraReason(const NodeMask& passing, Reason reason) {
    if (record_) Record(evaluated_ - passing, reason);
    nodes_ &= passing;
  }
  void RejectWithExtraReason(const NodeMask& failing, Reason reason) {
    if (record_) Record(evaluated_ & failing, reason);
    nodes_ -= failing;
  }

 private:
  void Record(const NodeMask& failing, Reason reason) {
    if (failing.Any()) RecordFor(reason) |= failing;
  }
  NodeMask& RecordFor(Reason reason);

  NodeMask& nodes_;
  std::string_view plugin_;
  std::vector<Rejection>* record_ = nullptr;
  NodeMask evaluated_;
};

}  // namespace stowage
