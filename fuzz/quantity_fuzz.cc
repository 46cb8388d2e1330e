// Quantities, times and durations. What parses must read back the same once printed.

#include "base/time.h"
#include "fuzz/harness.h"
#include "model/resources.h"

void Fuzz(std::string_view text) {
  using namespace stowage;
  if (const std::optional<Quantity> quantity = Quantity::Parse(text)) {
    Require(Quantity::Parse(FormatAmount(kMemory, quantity->Units())).value().Units() == quantity->Units());
    Require(Quantity::Parse(FormatAmount(kCpu, quantity->Millis())).value().Millis() == quantity->Millis());
  }
  if (const std::optional<Time> time = ParseTime(text); time && FormatTime(*time).starts_with('2')) {
    Require(ParseTime(FormatTime(*time)) == time);
  }
  ParseDuration(text);
}
