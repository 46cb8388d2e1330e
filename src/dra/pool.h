#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/flat_map.h"
#include "base/ids.h"
#include "dra/devices.h"

namespace stowage::dra {

class Pool;

// Some of a segment's devices, one bit each.
using DeviceMask = uint64_t;

// Calls `visit` with each position in the mask, in rising order.
template <class Visit>
void ForEachIn(DeviceMask mask, Visit visit) {
  for (; mask != 0; mask &= mask - 1) visit(static_cast<size_t>(std::countr_zero(mask)));
}

constexpr DeviceMask MaskOf(size_t position) { return DeviceMask{1} << position; }

// Up to 64 devices that follow one another in a slice, and that the same nodes reach. Sets of them are masks.
struct Segment {
  static constexpr size_t kMostDevices = 64;

  // The devices that have each value of one attribute.
  struct Grouping {
    std::string attribute;
    std::vector<std::pair<const Attribute*, DeviceMask>> groups;
  };
  struct Draw {
    uint32_t counter = 0;  // Among the pool's.
    Quantity amount;
  };
  // For a device that is a partition, or allows multiple allocations.
  struct Accounts {
    std::vector<Draw> draws;
    uint32_t first_capacity = 0;  // Each of its capacities is a counter of the pool, from this one on.
  };

  // `attribute` has its domain.
  const Grouping& GroupedBy(std::string_view attribute) const;

  DeviceMask all = 0;
  DeviceMask held = 0;     // Whole, by some claim.
  DeviceMask in_use = 0;   // Whole or in part.
  DeviceMask counted = 0;  // They have Accounts.
  DeviceMask tainted = 0;
  DeviceMask needing_conditions = 0;
  DeviceMask broken = 0;  // They draw on a counter that the pool lacks.
  uint32_t id = 0;        // Dense, and reused.
  uint64_t serial = 0;    // Never reused.

  const Pool* pool = nullptr;
  const Reach* reach = nullptr;
  std::span<const SliceDevice> devices;
  std::vector<Accounts> accounts;                     // By position, if any device has them.
  std::vector<std::pair<size_t, Taint>> rule_taints;  // With the position that each is on.
  mutable std::vector<Grouping> groupings;
};

// The devices of one driver's pool, and what claims hold of them. The holds outlast the slices.
class Pool {
 public:
  // A shared counter, or a capacity of a device that allows multiple allocations.
  struct Counter {
    Quantity limit;
    Quantity used;
    uint64_t kind = 0;  // Equal for those that count the same sort of thing.
  };

  Pool(std::string_view driver, std::string_view name) : driver_(driver), name_(name) {}
  Pool(const Pool&) = delete;

  const std::string& driver() const { return driver_; }
  const std::string& name() const { return name_; }
  std::span<Segment> segments() { return segments_; }
  std::span<const Segment> segments() const { return segments_; }
  const std::vector<Counter>& counters() const { return counters_; }
  bool is_incomplete() const { return is_incomplete_; }
  bool needs_binding_conditions() const { return needs_binding_conditions_; }
  // Whether its segments differ in the nodes that reach them.
  bool spans_nodes() const;
  // A device name that it has twice, which makes it invalid. Empty if there is none.
  const std::string& duplicate() const { return duplicate_; }
  bool IsUnused() const { return slices_.empty() && holds_.empty(); }

  // It must be rebuilt and recounted before it is read again.
  void SetSlice(const ResourceSlice& slice, bool is_stored);
  void Rebuild();
  // It must be recounted before it is read again. Holding the same device or share twice takes no more of it.
  void SetHold(const AllocatedDevice& device, bool is_held);
  void Recount();

 private:
  struct Position {
    uint32_t segment = 0;
    uint32_t device = 0;
  };
  using CounterIds = FlatMap<std::pair<const CounterSet*, std::string>, uint32_t>;

  void AddSegments(const ResourceSlice& slice, std::span<const ResourceSlice* const> current, CounterIds& ids);
  void OpenAccounts(Segment& segment, size_t position, const ResourceSlice& slice,
                    std::span<const ResourceSlice* const> current, CounterIds& ids);
  uint32_t AddCounter(std::string_view name, Quantity limit);

  std::string driver_;
  std::string name_;
  std::vector<const ResourceSlice*> slices_;  // Of every generation.
  std::vector<const AllocatedDevice*> holds_;

  std::vector<Segment> segments_;
  std::vector<Counter> counters_;
  FlatMap<std::string_view, Position> positions_;
  bool is_incomplete_ = false;
  bool needs_binding_conditions_ = false;
  std::string duplicate_;
};

}  // namespace stowage::dra
