#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/node_mask.h"

namespace stowage {

// What could lift a rejection.
enum class Cure {
  kNone,       // Nothing short of changing the pod or the node.
  kRoom,       // Freeing the resources that Filter::CountedResources names, and nothing else.
  kEviction,   // Pods leaving.
  kPlacement,  // Another pod arriving.
  kEither,     // Pods leaving, or arriving elsewhere.
};

struct Reason {
  std::string_view text;  // In upstream's words, where it has any.
  Cure cure = Cure::kNone;
};

// Nodes that one plugin turned down for one reason.
struct Rejection {
  std::string_view plugin;
  std::string reason;
  Cure cure = Cure::kNone;
  NodeMask nodes;

  bool EvictionMayCure() const { return cure != Cure::kNone && cure != Cure::kPlacement; }
  bool PlacementMayCure() const { return cure == Cure::kPlacement || cure == Cure::kEither; }
};

// The nodes still in the running for a pod. A filter states its rule once, by dropping nodes with a reason; the same
// code then serves a decision, which ignores the reasons, and an explanation, which records them.
class Sieve {
 public:
  explicit Sieve(NodeMask& nodes) : nodes_(nodes) {}
  Sieve(NodeMask& nodes, std::string_view plugin, std::vector<Rejection>& record)
      : nodes_(nodes), plugin_(plugin), record_(&record), judged_(nodes) {}

  const NodeMask& nodes() const { return nodes_; }
  // Whether reasons are wanted. A filter may skip work that only tells one reason from another.
  bool explains() const { return record_ != nullptr; }
  // The nodes that a filter with several reasons for one node must look at.
  const NodeMask& judged() const { return record_ ? judged_ : nodes_; }

  // A node that has been dropped already gets no second reason from these.
  void Keep(const NodeMask& passing, Reason reason) {
    if (record_) Record(nodes_ - passing, reason);
    nodes_ &= passing;
  }
  void Drop(const NodeMask& failing, Reason reason) {
    if (record_) Record(nodes_ & failing, reason);
    nodes_ -= failing;
  }
  void Drop(NodeId node, Reason reason) {
    if (record_ && nodes_.Has(node)) RecordFor(reason).Add(node);
    nodes_.Remove(node);
  }
  void DropAll(Reason reason) { Drop(NodeMask(nodes_), reason); }

  // These add a reason even to a node that has one.
  void KeepAlso(const NodeMask& passing, Reason reason) {
    if (record_) Record(judged_ - passing, reason);
    nodes_ &= passing;
  }
  void DropAlso(const NodeMask& failing, Reason reason) {
    if (record_) Record(judged_ & failing, reason);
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
  NodeMask judged_;
};

}  // namespace stowage
