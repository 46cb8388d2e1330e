#pragma once

#include <map>
#include <span>
#include <vector>

#include "cluster/pod_class.h"
#include "cluster/resource_columns.h"
#include "cluster/selector_index.h"
#include "model/object_store.h"

namespace stowage {

// The pods that are nominated to a node and not yet placed, by node and by class, with the sums of their requests.
// A nomination costs what it touches, and a decision need not visit the nominees.
class NominatedPods {
 public:
  struct Nominee {
    PodId pod{};
    const PodClass* pod_class = nullptr;
    bool operator==(const Nominee&) const = default;
  };
  struct NominatedClass {
    const PodClass* pod_class = nullptr;
    std::vector<NodeId> nodes;  // One for each nominee. It may have none left.
  };

  // The room that is held against pods of one priority: that of the nominees of that priority or higher.
  class HeldRoom {
   public:
    const NodeMask& nodes() const { return nodes_; }
    __int128_t On(NodeId node, ResourceId resource) { return ColumnOf(resource).amounts[node]; }
    // Takes out of `nodes` those of `held` that do not have the request free beside their nominees.
    void RemoveShort(const PodResources::Amount& request, const ResourceColumn& column, const NodeMask& held,
                     NodeMask& nodes);

   private:
    friend class NominatedPods;
    struct Column {
      IdVector<NodeId, __int128_t> amounts;
      std::vector<__int128_t> most;  // For each word of a node mask, no less than the largest of its amounts.
    };

    HeldRoom(const NominatedPods& nominated, int32_t priority) : nominated_(nominated), priority_(priority) {}
    Column& ColumnOf(ResourceId resource);
    void Grow(size_t capacity);
    // Each works out one node from its nominees.
    void Update(NodeId node);
    void Update(NodeId node, ResourceId resource, Column& column) const;

    const NominatedPods& nominated_;
    int32_t priority_;
    NodeMask nodes_;
    std::map<ResourceId, Column> columns_;  // For the resources that have been asked about.
  };

  explicit NominatedPods(const NodeTable& nodes) : nodes_(nodes) {}

  bool empty() const { return by_node_.empty(); }
  // In order of id.
  std::span<const Nominee> On(NodeId node) const;
  // Valid until the next call with another priority.
  HeldRoom& HeldAgainst(int32_t priority) const;

  // An entry keeps its position until Sweep.
  std::span<const NominatedClass> classes() const { return classes_; }
  // Rises when classes() gains or loses an entry.
  uint64_t generation() const { return generation_; }
  // The positions of the classes whose required anti-affinity selects `pod`.
  std::vector<size_t> Repelling(const PodClass& pod, const ObjectStore& objects) const;
  // Adds the positions of the classes that `selector` selects.
  void AddSelected(const PodSelector& selector, const ObjectStore& objects, std::vector<size_t>& positions) const;

  void Set(Nominee nominee, NodeId node, bool is_waiting);
  // Forgets the classes that have no nominee left. It must come before they are freed.
  void Sweep();

 private:
  NominatedClass& EntryOf(const PodClass& pod_class);

  const NodeTable& nodes_;
  FlatMap<NodeId, std::vector<Nominee>> by_node_;
  std::vector<NominatedClass> classes_;
  FlatMap<ClassId, size_t> positions_;
  FlatMap<uint64_t, std::vector<size_t>> by_label_;
  SelectorIndex<std::pair<size_t, const AffinityTerm*>> anti_affinity_;
  uint64_t generation_ = 0;
  mutable std::map<int32_t, HeldRoom> held_;  // For the priorities that have been asked about.
};

}  // namespace stowage
