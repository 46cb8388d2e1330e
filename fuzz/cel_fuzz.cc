// Any expression ends within its limits, and a remembered answer is the one that a new selector gives.

#include "dra/selector.h"
#include "fuzz/harness.h"

void Fuzz(std::string_view text) {
  using namespace stowage::dra;
  using Type = Attribute::Type;
  const auto objection = ValidateSelector(text, true);
  Require(!objection || !objection->message.empty());
  DeviceSelector remembering(text);
  for (const char* index : {"0", "1", "0"}) {
    const SliceDevice device{.attributes = {{"index", Type::kInt, index},
                                            {"model", Type::kString, "H100 é"},
                                            {"version", Type::kVersion, "9.0.0-rc.1"},
                                            {"pci.io/shared", Type::kBool, "true"}},
                             .capacity = {{.name = "memory", .value = stowage::Quantity::FromUnits(1 << 30)}}};
    DeviceSelector fresh(text);
    const DeviceSelector::Answer& expected = fresh.Judge("gpu.io", device);
    const DeviceSelector::Answer& answer = remembering.Judge("gpu.io", device);
    Require(answer.selects == expected.selects && answer.error == expected.error);
  }
}
