#pragma once

#include <span>
#include <string>

#include "dra/allocator.h"

namespace stowage::dra {

// For a person: which request or constraint keeps the demand off the node, and what would fit there. `claim_names` go
// with the demand's claims. Separate causes are joined by "; ".
std::string ExplainShortfall(Allocator& allocator, const Demand& demand, std::span<const std::string> claim_names,
                             NodeId node, const Features& features);

}  // namespace stowage::dra
