#pragma once

#include "dra/search/partial.h"

namespace stowage::dra {

// Whether counting leaves any hope of finishing: `missing` more devices for the choice of `next`, from its candidate
// on, and then all the later requests. False is certain, and true is not. It adds what it did to `work`.
bool MayFinish(const Partial& partial, Pick next, size_t missing, int64_t& work);

}  // namespace stowage::dra
