#pragma once

#include <optional>
#include <vector>

#include "base/flat_map.h"
#include "cluster/cluster.h"

// Caches for plugins. Each holds a bounded number of values, and none when the cluster's caches are off.
// A reference that Get returns is valid until the next Get.
namespace stowage {

// One value for each distinct rule or pod class. A value is recomputed when its `generation` changes.
template <class Key, class Value>
class KeyedCache {
 public:
  explicit KeyedCache(const Cluster& cluster) : enabled_(cluster.fast_paths().caches) {}

  template <class Compute>
  const Value& Get(const Key& key, uint64_t generation, Compute compute) {
    Entry* entry = FindOrNull(entries_, key);
    if (entry && entry->generation == generation && enabled_) return entry->value;
    if (!entry && entries_.size() >= kMostEntries) entries_.clear();
    return entries_.insert_or_assign(key, Entry{generation, compute()}).first->second.value;
  }

 private:
  static constexpr size_t kMostEntries = 16384;

  struct Entry {
    uint64_t generation;
    Value value;
  };

  bool enabled_;
  FlatMap<Key, Entry> entries_;
};

// One value for each node, derived from its Node and its pods. It is recomputed when the node or `generation` changes,
// so a plugin's state needs no undo of its own and is rebuilt after a restart.
template <class Value>
class PerNodeCache {
 public:
  explicit PerNodeCache(const Cluster& cluster) : cluster_(cluster) {}

  template <class Compute>
  const Value& Get(NodeId node, uint64_t generation, Compute compute) {
    if (entries_.size() < cluster_.nodes().capacity()) entries_.resize(cluster_.nodes().capacity());
    Entry& entry = entries_[node];
    const uint64_t revision = cluster_.changes().RevisionOf(node);
    if (!entry.value || entry.revision != revision || entry.generation != generation || !cluster_.fast_paths().caches) {
      entry = {revision, generation, compute()};
    }
    return *entry.value;
  }

 private:
  struct Entry {
    uint64_t revision = 0;
    uint64_t generation = 0;
    std::optional<Value> value;
  };

  const Cluster& cluster_;
  IdVector<NodeId, Entry> entries_;
};

}  // namespace stowage
