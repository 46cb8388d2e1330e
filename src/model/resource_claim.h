#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/meta.h"
#include "model/resources.h"
#include "model/selector.h"
#include "model/taint.h"

// The claims of dynamic resource allocation. What they can be given is in dra/devices.h.
namespace stowage {

inline constexpr size_t kMostDevicesInClaim = 32;
inline constexpr size_t kMostUsersOfClaim = 256;

// A request's `exactly`, or one of its `firstAvailable`.
struct DeviceChoice {
  std::string name;  // "request", or "request/choice".
  std::string device_class;
  std::vector<std::string> selectors;
  bool all = false;  // And not `count`.
  int64_t count = 1;
  bool admin_access = false;
  Tolerations tolerations;
  std::string tolerations_json;  // An allocation repeats them.
  ResourceList capacity;

  // Whether a constraint or a config that lists these `requests` covers it.
  bool IsAmong(const std::vector<std::string>& requests) const;
  bool operator==(const DeviceChoice&) const = default;
};

struct DeviceRequest {
  std::vector<DeviceChoice> choices;
  bool is_prioritized = false;  // It has firstAvailable, even if with one choice.

  bool operator==(const DeviceRequest&) const = default;
};

struct DeviceConstraint {
  std::string attribute;  // With its domain.
  bool distinct = false;  // And not matching.
  std::vector<std::string> requests;

  bool operator==(const DeviceConstraint&) const = default;
};

struct DeviceConfig {
  std::vector<std::string> requests;
  std::string opaque_json;

  bool operator==(const DeviceConfig&) const = default;
};

struct ResourceClaimSpec {
  std::vector<DeviceRequest> requests;
  std::vector<DeviceConstraint> constraints;
  std::vector<DeviceConfig> config;
  std::string fault;  // What could not be read. Such a claim is never allocated.

  // Null if there is none of that name.
  const DeviceChoice* FindChoice(std::string_view name) const;
  // How many devices of the class it counts for in a ResourceQuota.
  int64_t MostDevicesOf(std::string_view device_class) const;
  // Leaves out what a server fills in and what a snapshot drops, so a manifest can be held to a stored claim.
  bool AsksForSameAs(const ResourceClaimSpec& other) const;
  bool operator==(const ResourceClaimSpec&) const = default;
};

uint64_t HashOf(const ResourceClaimSpec& spec);

struct AllocatedDevice {
  std::string request;
  std::string driver;
  std::string pool;
  std::string device;
  bool admin_access = false;
  std::string share_id;  // Empty where it has the whole device.
  ResourceList consumed_capacity;
  std::vector<std::string> binding_conditions;
  std::vector<std::string> binding_failure_conditions;

  // "driver/pool/device"
  std::string Id() const { return driver + "/" + pool + "/" + device; }
};

struct DeviceAllocation {
  std::vector<AllocatedDevice> devices;
  std::optional<NodeSelectorTerms> nodes;  // Absent where every node can use it.
};

using DeviceAllocationPtr = std::shared_ptr<const DeviceAllocation>;

struct ResourceClaim {
  struct Consumer {
    std::string api_group;
    std::string resource;
    std::string name;
    std::string uid;

    bool IsPod() const { return api_group.empty() && resource == "pods"; }
  };
  // One that a driver reports as True.
  struct DeviceCondition {
    std::string device_id;
    std::string share_id;
    std::string type;
  };

  ObjectMeta meta;
  std::vector<std::string> finalizers;
  Shared<ResourceClaimSpec> spec;
  DeviceAllocationPtr allocation;  // Null until it is allocated.
  std::vector<Consumer> reserved_for;
  std::vector<DeviceCondition> conditions;

  // The first of its devices' binding failure conditions that holds, or null.
  const std::string* BindingFailure() const;
  bool MeetsBindingConditions() const;
};

struct ResourceClaimTemplate {
  ObjectMeta meta;
  Shared<ResourceClaimSpec> spec;
};

}  // namespace stowage
