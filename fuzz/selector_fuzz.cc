// A selector that parses must read back the same once printed.

#include "fuzz/harness.h"
#include "model/selector.h"

void Fuzz(std::string_view text) {
  const stowage::Result<stowage::Selector> selector = stowage::Selector::Parse(text);
  if (!selector) return;
  const stowage::Result<stowage::Selector> again = stowage::Selector::Parse(selector->ToString());
  Require(again && *again == *selector);
}
