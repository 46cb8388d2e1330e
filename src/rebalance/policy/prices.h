#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "rebalance/policy/search_args.h"
#include "syntax/byte_source.h"

namespace stowage {

// A table of prices by instance type: CSV as a spreadsheet saves it, or YAML or JSON.
[[nodiscard]] Result<Prices> ReadPrices(std::unique_ptr<ByteSource> bytes, std::string_view origin);

// A mapping of instance types to prices. Faults go to the Field's document.
Prices DecodePrices(Field mapping);

// A plain number that is not negative, and small enough to add up exactly in millionths.
std::optional<double> ParsePrice(std::string_view text);

}  // namespace stowage
