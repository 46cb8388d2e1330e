#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/node.h"
#include "model/resource_claim.h"

// The objects that say which devices there are.
namespace stowage::dra {

struct Attribute {
  enum class Type : char { kUnknown, kInt, kBool, kString, kVersion };

  std::string name;  // With no domain, it is in its driver's.
  Type type = Type::kUnknown;
  std::string text;  // Of any type, in its one plain spelling.

  bool HasValueOf(const Attribute& other) const { return type == other.type && text == other.text; }
};

struct Capacity {
  std::string name;
  Quantity value;
  // The request policy.
  std::optional<Quantity> default_request;
  std::vector<Quantity> valid_values;  // In rising order.
  std::optional<Quantity> min;
  std::optional<Quantity> max;
  std::optional<Quantity> step;

  // What a request takes of a device that allows multiple allocations. Nothing if the policy refuses it.
  std::optional<Quantity> ShareFor(std::optional<Quantity> asked) const;
};

struct CounterSet {
  std::string name;
  ResourceList counters;
};

// The nodes that can use a device.
struct Reach {
  std::string node_name;
  std::optional<NodeSelectorTerms> selector;
  bool all_nodes = false;

  bool Includes(const ObjectMeta& node) const;
  bool operator==(const Reach&) const = default;
};

struct SliceDevice {
  std::string name;
  std::vector<Attribute> attributes;
  std::vector<Capacity> capacity;
  std::vector<CounterSet> consumes_counters;
  std::vector<Taint> taints;  // Only those that bar scheduling.
  Reach reach;                // Under perDeviceNodeSelection.
  bool allows_multiple_allocations = false;
  bool binds_to_node = false;
  std::vector<std::string> binding_conditions;
  std::vector<std::string> binding_failure_conditions;
};

// The attribute or capacity of this domain and name, or null.
template <class T>
const T* FindQualified(const std::vector<T>& all, std::string_view driver, std::string_view domain,
                       std::string_view name) {
  const T* unqualified = nullptr;
  for (const T& each : all) {
    const std::string_view own = each.name;
    if (own.size() == name.size() && own == name && domain == driver) unqualified = &each;
    if (own.size() == domain.size() + 1 + name.size() && own[domain.size()] == '/' && own.starts_with(domain) &&
        own.ends_with(name))
      return &each;
  }
  return unqualified;
}

struct ResourceSlice {
  ObjectMeta meta;
  std::string driver;
  std::string pool;
  int64_t generation = 0;
  int64_t slices_in_pool = 1;
  Reach reach;
  bool per_device_reach = false;
  std::vector<CounterSet> shared_counters;
  std::vector<SliceDevice> devices;
  bool is_faulty = false;  // Part of it could not be read, so none of its devices is given out.

  const Reach& ReachOf(const SliceDevice& device) const { return per_device_reach ? device.reach : reach; }
  std::optional<ResourceSlice> CopyFor(const Node& model, const Node& copy) const;
};

struct DeviceClass {
  ObjectMeta meta;
  std::vector<std::string> selectors;
  std::vector<DeviceConfig> config;
  std::string extended_resource;
  std::string fault;  // What could not be read. No claim of such a class is allocated.
};

struct DeviceTaintRule {
  ObjectMeta meta;
  std::optional<Taint> taint;  // Absent if it bars nothing, or has no selector.
  // Each is empty for any.
  std::string driver;
  std::string pool;
  std::string device;
  std::string device_class;
  std::vector<std::string> selectors;
};

}  // namespace stowage::dra
