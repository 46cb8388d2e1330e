#pragma once

#include <boost/container/small_vector.hpp>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "cluster/cluster.h"
#include "cluster/node_set.h"

namespace stowage {

// The volumes that a waiting claim could be bound to, each with the nodes that reach it.
class UnboundVolumes final : public ObjectListener {
 public:
  struct Entry {
    const PersistentVolume* volume;
    std::shared_ptr<NodeSet> nodes;
  };
  // Smallest first, and then by name.
  using BySize = std::map<std::pair<int64_t, std::string>, Entry>;

  explicit UnboundVolumes(const Cluster& cluster);

  // Those whose claimRef names the claim, if one of them suits it, and otherwise the available ones of its class.
  // Some that none of `nodes` reach may be left out. Valid until the next call.
  const BySize& CandidatesFor(const PersistentVolumeClaim& claim, const NodeMask& nodes);
  // Whether the claim chooses among available volumes that are each reached by one node at most.
  bool ChoosesAmongLocalVolumes(const PersistentVolumeClaim& claim) const;

  void OnObjectChange(const Object* before, const Object* after) override;

 private:
  struct OfClass {
    BySize all;
    // Those that need one value of one node label, such as the hostname, by that value.
    std::string label;
    FlatMap<std::string, BySize> by_label;
    size_t filed = 0;
  };

  void SetListed(const PersistentVolume& volume, bool is_listed);
  Entry EntryFor(const PersistentVolume& volume) const;

  const Cluster& cluster_;
  FlatMap<std::string, OfClass> available_;
  // By the hash of the claim's key. Every bound volume is here, so an entry holds nothing on the heap.
  FlatMap<uint64_t, boost::container::small_vector<const PersistentVolume*, 1>> with_claim_ref_;
  BySize reserved_;
};

}  // namespace stowage
