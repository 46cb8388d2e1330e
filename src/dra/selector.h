#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/flat_map.h"
#include "cel/expression.h"
#include "cel/validation.h"
#include "dra/devices.h"

namespace stowage::dra {

// A compiled CEL expression over `device`. It learns which attributes it reads, and runs once for all the devices that
// agree on those: once for each model of GPU, say, though each card has a UUID of its own.
class DeviceSelector {
 public:
  struct Answer {
    bool selects = false;
    std::string error;  // "CEL runtime error: ...", or empty.
  };

  // One thing that an expression can read of a device.
  struct Reading {
    enum class Kind { kAttribute, kCapacity, kAttributeNames, kCapacityNames };

    Kind kind = Kind::kAttribute;
    std::string domain;
    std::string name;

    bool operator==(const Reading&) const = default;
  };

  explicit DeviceSelector(std::string_view source) : expression_(cel::Parse(source, "device")) {}

  // Valid until the next call.
  const Answer& Judge(std::string_view driver, const SliceDevice& device);
  size_t evaluations() const { return evaluations_; }

 private:
  Answer Evaluate(std::string_view driver, const SliceDevice& device);
  void SetKey(std::string_view driver, const SliceDevice& device);

  Result<cel::Expression> expression_;
  std::vector<Reading> readings_;         // All that any evaluation has made.
  FlatMap<std::string, Answer> answers_;  // By the driver, and what a device has for each of the readings.
  std::string key_;
  size_t evaluations_ = 0;
  int64_t cost_ = 0;
};

// What the API server would have against a new selector. `allowMultipleAllocations` comes with DRAConsumableCapacity.
std::optional<cel::Objection> ValidateSelector(std::string_view source, bool has_consumable_capacity);

}  // namespace stowage::dra
