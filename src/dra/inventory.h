#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/id_pool.h"
#include "cluster/cluster.h"
#include "dra/pool.h"

namespace stowage::dra {

// The devices that each node can reach, and which of them are held. A change costs its pool and the nodes that reach
// it.
class Inventory final : public ObjectListener {
 public:
  explicit Inventory(const Cluster& cluster);

  void OnObjectChange(const Object* before, const Object* after) override;
  // The allocation must last until it is released. Results with admin access hold nothing.
  void SetHeld(const DeviceAllocation& allocation, bool is_held);

  // Call it before any of what follows.
  void CatchUp();
  // In the order in which devices are tried.
  std::span<const Segment* const> On(NodeId node) const { return nodes_[node].segments; }
  // Records a node when its devices or their holders change.
  const ChangeLog& changes() const { return changes_; }
  // The same, but not for their holders.
  const ChangeLog& device_changes() const { return device_changes_; }
  // In no set order.
  std::vector<const Pool*> Pools() const;

 private:
  enum class SegmentId : uint32_t {};
  struct Entry {
    Entry(std::string_view driver, std::string_view name) : pool(driver, name) {}

    Pool pool;
    std::vector<std::string> node_names;  // That its slices or devices name.
    bool is_shared = false;               // Whether other nodes may reach it too.
    FlatSet<NodeId> nodes;                // That do reach it.
    bool needs_rebuild = false;
    bool is_stale = false;
  };
  struct NodeDevices {
    std::vector<const Segment*> segments;
    std::vector<Entry*> entries;
  };

  Entry& MarkStale(std::string_view driver, std::string_view pool);
  void SetSlice(const ResourceSlice& slice, bool is_stored);
  void Rebuild(Entry& entry, NodeMask& affected);
  void SetFiled(Entry& entry, bool is_filed);
  void ApplyTaintRules(Segment& segment) const;
  void Relist(NodeId node);

  const Cluster& cluster_;
  // The keys are views of the pools' own names.
  FlatMap<std::pair<std::string_view, std::string_view>, std::unique_ptr<Entry>> entries_;
  FlatMap<std::string, std::vector<Entry*>> by_node_name_;
  std::vector<Entry*> shared_;
  std::vector<Entry*> stale_;
  IdVector<NodeId, NodeDevices> nodes_;
  std::optional<uint64_t> node_epoch_;
  IdPool<SegmentId> segment_ids_;
  uint64_t segments_made_ = 0;
  ChangeLog changes_;
  ChangeLog device_changes_;
};

}  // namespace stowage::dra
