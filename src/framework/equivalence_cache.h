#pragma once

#include <memory>
#include <vector>

#include "base/flat_map.h"
#include "cluster/cluster.h"
#include "framework/node_scores.h"

namespace stowage {

// What the node-local plugins last said of each node, for the requests that keep coming back.
class EquivalenceCache {
 public:
  struct Entry {
    PodResources resources;
    uint64_t position = 0;  // In the cluster's change log.
    uint64_t revision = 0;  // Of the plugins.
    NodeMask evaluated;     // The nodes for which `passed` is current.
    NodeMask passed;
    NodeMask scored;  // The nodes for which `scores` is current.
    ScoreColumn scores;
    int32_t streak = 0;            // Decisions in a row that came after just a few changes.
    bool skips_estimates = false;  // Keeping `scores` current has proved the cheaper way.
  };

  // When requests that have no entry get one.
  enum class Admission {
    kNever,  // Nor is the call noted as a sighting.
    kIfInARow,
    kIfLately,
  };

  explicit EquivalenceCache(const Cluster& cluster) : cluster_(cluster) {}

  // Their entry, to be refreshed before use. Null if they have none, and `admission` gives them none. Valid until the
  // next call.
  Entry* Find(const PodResources& resources, Admission admission);
  // Takes the nodes that changed since its last use out of `evaluated` and `scored`.
  void Refresh(Entry& entry, uint64_t revision) const;

 private:
  static constexpr size_t kMostBytes = size_t{32} << 20U;
  static constexpr size_t kSightings = 4096;
  static constexpr size_t kFewChanges = 8;

  struct Sighting {
    uint64_t hash = 0;
    uint64_t position = 0;
  };

  bool CameWithin(size_t changes, const PodResources& resources);
  Entry& Admit(const PodResources& resources);
  void Clear(Entry& entry) const;
  // Beyond this many changes, nearly every block of nodes has one.
  size_t MostUsefulChanges() const { return cluster_.nodes().capacity() / 2; }

  const Cluster& cluster_;
  std::vector<Sighting> sightings_ = std::vector<Sighting>(kSightings);
  std::vector<std::unique_ptr<Entry>> entries_;
  FlatMap<uint64_t, Entry*> by_hash_;
  uint64_t evictions_ = 0;
};

}  // namespace stowage
