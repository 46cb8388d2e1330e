#include "dra/pool.h"

#include <algorithm>

#include "base/lists.h"

namespace stowage::dra {
namespace {

// Up to 1.34 a device's counters are in its own slice, and from 1.35 in another of the pool.
const CounterSet* FindCounterSet(std::string_view name, const ResourceSlice& own,
                                 std::span<const ResourceSlice* const> pool) {
  const auto find_in = [&](const ResourceSlice& slice) {
    const auto found = std::ranges::find(slice.shared_counters, name, &CounterSet::name);
    return found == slice.shared_counters.end() || slice.is_faulty ? nullptr : &*found;
  };
  const CounterSet* found = find_in(own);
  for (size_t i = 0; !found && i < pool.size(); ++i) found = find_in(*pool[i]);
  return found;
}

}  // namespace

const Segment::Grouping& Segment::GroupedBy(std::string_view attribute) const {
  constexpr size_t kMostGroupings = 16;
  if (const auto known = std::ranges::find(groupings, attribute, &Grouping::attribute); known != groupings.end())
    return *known;
  if (groupings.size() == kMostGroupings) groupings.clear();
  Grouping& grouping = groupings.emplace_back(Grouping{std::string(attribute)});
  const size_t slash = attribute.find('/');
  for (size_t i = 0; i < devices.size(); ++i) {
    const Attribute* value =
        FindQualified(devices[i].attributes, pool->driver(), attribute.substr(0, slash), attribute.substr(slash + 1));
    if (!value || value->type == Attribute::Type::kUnknown) continue;
    const auto same =
        std::ranges::find_if(grouping.groups, [&](const auto& group) { return group.first->HasValueOf(*value); });
    (same == grouping.groups.end() ? grouping.groups.emplace_back(value, 0) : *same).second |= MaskOf(i);
  }
  return grouping;
}

bool Pool::spans_nodes() const {
  return std::ranges::any_of(segments_, [&](const Segment& each) { return *each.reach != *segments_[0].reach; });
}

void Pool::SetSlice(const ResourceSlice& slice, bool is_stored) { SetListed(slices_, &slice, is_stored); }

void Pool::SetHold(const AllocatedDevice& device, bool is_held) { SetListed(holds_, &device, is_held); }

void Pool::Rebuild() {
  segments_.clear();
  counters_.clear();
  positions_.clear();
  duplicate_.clear();
  is_incomplete_ = needs_binding_conditions_ = false;
  std::ranges::sort(slices_, [](const ResourceSlice* a, const ResourceSlice* b) {
    return std::tie(b->generation, a->meta.name) < std::tie(a->generation, b->meta.name);
  });
  const auto is_current = [&](const ResourceSlice* slice) { return slice->generation == slices_[0]->generation; };
  const std::span<const ResourceSlice* const> current(slices_.begin(),
                                                      std::ranges::partition_point(slices_, is_current));
  CounterIds ids;
  for (const ResourceSlice* slice : current) {
    is_incomplete_ |= slice->slices_in_pool != std::ssize(current) || slice->is_faulty;
    AddSegments(*slice, current, ids);
  }
}

void Pool::AddSegments(const ResourceSlice& slice, std::span<const ResourceSlice* const> current, CounterIds& ids) {
  // Even with no devices, it tells which nodes reach the pool.
  if (slice.devices.empty() || slice.is_faulty) return segments_.push_back({.pool = this, .reach = &slice.reach});
  positions_.reserve(positions_.size() + slice.devices.size());
  for (const SliceDevice& device : slice.devices) {
    const Reach& reach = slice.ReachOf(device);
    if (&device == slice.devices.data() || segments_.back().devices.size() == Segment::kMostDevices ||
        (slice.per_device_reach && *segments_.back().reach != reach))
      segments_.push_back({.pool = this, .reach = &reach, .devices = {&device, size_t{0}}});
    Segment& segment = segments_.back();
    const size_t position = segment.devices.size();
    segment.devices = {segment.devices.data(), position + 1};
    segment.all |= MaskOf(position);
    if (!device.taints.empty()) segment.tainted |= MaskOf(position);
    if (!device.binding_conditions.empty()) segment.needing_conditions |= MaskOf(position);
    needs_binding_conditions_ |= segment.needing_conditions != 0;
    if (device.allows_multiple_allocations || !device.consumes_counters.empty())
      OpenAccounts(segment, position, slice, current, ids);
    const Position place{static_cast<uint32_t>(segments_.size() - 1), static_cast<uint32_t>(position)};
    if (!positions_.emplace(device.name, place).second && duplicate_.empty()) duplicate_ = device.name;
  }
}

void Pool::OpenAccounts(Segment& segment, size_t position, const ResourceSlice& slice,
                        std::span<const ResourceSlice* const> current, CounterIds& ids) {
  const SliceDevice& device = segment.devices[position];
  segment.counted |= MaskOf(position);
  segment.accounts.resize(position + 1);
  Segment::Accounts& accounts = segment.accounts[position];
  for (const CounterSet& consumed : device.consumes_counters) {
    const CounterSet* set = FindCounterSet(consumed.name, slice, current);
    for (const auto& [name, amount] : consumed.counters) {
      const std::optional<Quantity> limit = set ? set->counters.Find(name) : std::nullopt;
      if (!limit) {
        segment.broken |= MaskOf(position);
        continue;
      }
      const auto [entry, is_new] = ids.try_emplace({set, name});
      if (is_new) entry->second = AddCounter(name, *limit);
      const auto same = std::ranges::find(accounts.draws, entry->second, &Segment::Draw::counter);
      (same == accounts.draws.end() ? accounts.draws.emplace_back(Segment::Draw{entry->second}) : *same).amount +=
          amount;
    }
  }
  accounts.first_capacity = static_cast<uint32_t>(counters_.size());
  if (!device.allows_multiple_allocations) return;
  for (const Capacity& capacity : device.capacity) AddCounter(capacity.name, capacity.value);
}

uint32_t Pool::AddCounter(std::string_view name, Quantity limit) {
  // Drivers number the counters of a kind, as in memory-slice-3.
  counters_.push_back({.limit = limit, .kind = HashText(name.substr(0, name.find_last_not_of("0123456789") + 1))});
  return static_cast<uint32_t>(counters_.size() - 1);
}

void Pool::Recount() {
  for (Segment& segment : segments_) segment.held = segment.in_use = 0;
  for (Counter& counter : counters_) counter.used = {};
  FlatSet<std::pair<const SliceDevice*, std::string_view>> shares;
  for (const AllocatedDevice* hold : holds_) {
    const Position* place = FindOrNull(positions_, hold->device);
    if (!place) continue;
    Segment& segment = segments_[place->segment];
    const SliceDevice& device = segment.devices[place->device];
    const DeviceMask own = MaskOf(place->device);
    if ((segment.counted & own & ~segment.in_use) != 0) {
      for (const auto& [counter, amount] : segment.accounts[place->device].draws) counters_[counter].used += amount;
    }
    segment.in_use |= own;
    if (hold->share_id.empty() || !device.allows_multiple_allocations) {
      segment.held |= own;
    } else if (shares.emplace(&device, hold->share_id).second) {
      uint32_t counter = segment.accounts[place->device].first_capacity;
      for (const Capacity& capacity : device.capacity)
        counters_[counter++].used += hold->consumed_capacity.Find(capacity.name).value_or(Quantity());
    }
  }
}

}  // namespace stowage::dra
