#include "dra/inventory.h"

#include <algorithm>
#include <tuple>

#include "base/lists.h"
#include "base/text.h"
#include "dra/selector.h"

namespace stowage::dra {

Inventory::Inventory(const Cluster& cluster) : cluster_(cluster) {
  for (const auto& [key, slice] : cluster.objects().All<ResourceSlice>()) SetSlice(slice, true);
}

Inventory::Entry& Inventory::MarkStale(std::string_view driver, std::string_view pool) {
  auto found = entries_.find(std::pair(driver, pool));
  if (found == entries_.end()) {
    auto made = std::make_unique<Entry>(driver, pool);
    const std::pair<std::string_view, std::string_view> key(made->pool.driver(), made->pool.name());
    found = entries_.emplace(key, std::move(made)).first;
  }
  Entry& entry = *found->second;
  if (!std::exchange(entry.is_stale, true)) stale_.push_back(&entry);
  return entry;
}

void Inventory::SetSlice(const ResourceSlice& slice, bool is_stored) {
  Entry& entry = MarkStale(slice.driver, slice.pool);
  entry.pool.SetSlice(slice, is_stored);
  entry.needs_rebuild = true;
}

void Inventory::OnObjectChange(const Object* before, const Object* after) {
  ForBeforeAndAfter<ResourceSlice>(before, after,
                                   [&](const ResourceSlice& slice, bool is_stored) { SetSlice(slice, is_stored); });
  // A rule may pick devices by their class.
  const Object& object = after ? *after : *before;
  if (object.Is<DeviceTaintRule>() ||
      (object.Is<DeviceClass>() && !cluster_.objects().All<DeviceTaintRule>().empty())) {
    for (const auto& [key, entry] : entries_) MarkStale(key.first, key.second).needs_rebuild = true;
  }
}

void Inventory::SetHeld(const DeviceAllocation& allocation, bool is_held) {
  for (const AllocatedDevice& device : allocation.devices) {
    if (!device.admin_access) MarkStale(device.driver, device.pool).pool.SetHold(device, is_held);
  }
}

void Inventory::CatchUp() {
  const NodeTable& nodes = cluster_.nodes();
  nodes_.resize(nodes.capacity());
  if (node_epoch_ != nodes.epoch() || std::ranges::any_of(stale_, &Entry::needs_rebuild)) {
    NodeMask affected = node_epoch_ ? nodes.None() : nodes.all();
    if (node_epoch_) nodes.changes().ForEachSince(*node_epoch_, [&](NodeId node) { affected.Add(node); });
    node_epoch_ = nodes.epoch();
    for (Entry* entry : stale_) {
      if (std::exchange(entry->needs_rebuild, false)) Rebuild(*entry, affected);
    }
    for (const NodeId node : affected) Relist(node);
  }
  for (Entry* entry : stale_) {
    entry->is_stale = false;
    entry->pool.Recount();
    for (const NodeId node : entry->nodes) changes_.Record(node);
    if (entry->pool.IsUnused())
      entries_.erase(
          entries_.find(std::pair<std::string_view, std::string_view>(entry->pool.driver(), entry->pool.name())));
  }
  stale_.clear();
}

std::vector<const Pool*> Inventory::Pools() const {
  std::vector<const Pool*> pools;
  for (const auto& [key, entry] : entries_) {
    if (!entry->nodes.empty()) pools.push_back(&entry->pool);
  }
  return pools;
}

void Inventory::SetFiled(Entry& entry, bool is_filed) {
  if (entry.is_shared) return SetListed(shared_, &entry, is_filed);
  for (const std::string& name : entry.node_names) SetListedUnder(by_node_name_, name, &entry, is_filed);
}

void Inventory::Rebuild(Entry& entry, NodeMask& affected) {
  for (const NodeId node : entry.nodes) affected.Add(node);
  for (const Segment& segment : entry.pool.segments()) segment_ids_.Release(IdAt<SegmentId>(segment.id));
  SetFiled(entry, false);
  entry.node_names.clear();
  entry.is_shared = false;

  entry.pool.Rebuild();
  for (Segment& segment : entry.pool.segments()) {
    segment.id = static_cast<uint32_t>(segment_ids_.Take());
    segment.serial = ++segments_made_;
    ApplyTaintRules(segment);
    const std::string& name = segment.reach->node_name;
    entry.is_shared |= name.empty() && (segment.reach->selector || segment.reach->all_nodes);
    if (name.empty() || Contains(entry.node_names, name)) continue;
    entry.node_names.push_back(name);
    if (const std::optional<NodeId> node = cluster_.nodes().Find(name)) affected.Add(*node);
  }
  if (entry.is_shared) affected |= cluster_.nodes().all();
  SetFiled(entry, true);
}

void Inventory::ApplyTaintRules(Segment& segment) const {
  const auto allows = [](const std::string& wanted, const std::string& name) {
    return wanted.empty() || wanted == name;
  };
  const Pool& pool = *segment.pool;
  for (const auto& [key, rule] : cluster_.objects().All<DeviceTaintRule>()) {
    if (!rule.taint || !allows(rule.driver, pool.driver()) || !allows(rule.pool, pool.name())) continue;
    // Only 1.33 and 1.34 let a rule have a class and selectors.
    const auto* device_class = cluster_.objects().Find<DeviceClass>(rule.device_class);
    if (!device_class && !rule.device_class.empty()) continue;
    std::vector<DeviceSelector> selectors(rule.selectors.begin(), rule.selectors.end());
    for (size_t i = 0; device_class && i < device_class->selectors.size(); ++i)
      selectors.emplace_back(device_class->selectors[i]);
    for (size_t i = 0; i < segment.devices.size(); ++i) {
      const auto selects = [&](DeviceSelector& each) { return each.Judge(pool.driver(), segment.devices[i]).selects; };
      if (!allows(rule.device, segment.devices[i].name) || !std::ranges::all_of(selectors, selects)) continue;
      segment.tainted |= MaskOf(i);
      segment.rule_taints.emplace_back(i, *rule.taint);
    }
  }
}

void Inventory::Relist(NodeId node) {
  NodeDevices& own = nodes_[node];
  for (Entry* entry : own.entries) entry->nodes.erase(node);
  own = {};
  changes_.Record(node);
  device_changes_.Record(node);
  if (!cluster_.nodes().all().Has(node)) return;

  const ObjectMeta& meta = cluster_.nodes()[node].meta;
  std::vector<Entry*> candidates = shared_;
  if (const auto* named = FindOrNull(by_node_name_, meta.name))
    candidates.insert(candidates.end(), named->begin(), named->end());
  std::ranges::sort(candidates, {}, [](const Entry* entry) {
    const Pool& pool = entry->pool;
    return std::tuple<bool, std::string_view, std::string_view>(pool.needs_binding_conditions(), pool.driver(),
                                                                pool.name());
  });
  for (Entry* entry : candidates) {
    for (const Segment& segment : entry->pool.segments()) {
      if (!segment.reach->Includes(meta)) continue;
      own.segments.push_back(&segment);
      if (entry->nodes.insert(node).second) own.entries.push_back(entry);
    }
  }
}

}  // namespace stowage::dra
