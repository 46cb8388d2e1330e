#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/quantity.h"

namespace stowage {

inline constexpr std::string_view kCpu = "cpu";
inline constexpr std::string_view kMemory = "memory";
inline constexpr std::string_view kPods = "pods";
inline constexpr std::string_view kEphemeralStorage = "ephemeral-storage";

// Quantities by resource name, in order of name.
class ResourceList {
 public:
  struct Entry {
    std::string name;
    Quantity quantity;

    // In the scheduler's units: millicores for CPU, whole units for the rest.
    int64_t Amount() const { return name == kCpu ? quantity.Millis() : quantity.Units(); }
    bool operator==(const Entry&) const = default;
  };

  std::optional<Quantity> Find(std::string_view name) const;
  bool Has(std::string_view name) const { return Find(name).has_value(); }
  // In the scheduler's units; 0 if the resource is not listed.
  int64_t Amount(std::string_view name) const;

  // Adds the resource at zero if it is not listed.
  Quantity& operator[](std::string_view name);
  void Add(const ResourceList& other);
  void RaiseTo(const ResourceList& other);
  // Takes from `defaults` the resources that are not listed.
  void FillFrom(const ResourceList& defaults);

  bool empty() const { return entries_.empty(); }
  size_t size() const { return entries_.size(); }
  auto begin() const { return entries_.begin(); }
  auto end() const { return entries_.end(); }
  bool operator==(const ResourceList&) const = default;

 private:
  std::vector<Entry> entries_;
};

// The quantity of an amount in the scheduler's units.
Quantity QuantityOf(std::string_view resource, int64_t amount);

// An amount in the scheduler's units as a manifest would spell it, exactly: "1500m", "3Gi".
std::string FormatAmount(std::string_view resource, int64_t amount);

// An amount rounded for reading: "1.5", "3.2Gi".
std::string FormatRoughly(std::string_view resource, int64_t amount);

// A name outside kubernetes.io, such as nvidia.com/gpu.
bool IsExtendedResource(std::string_view name);

// Whether a node or a container may list this name.
bool IsValidResourceName(std::string_view name);

bool IsCountedInBytes(std::string_view name);

}  // namespace stowage
