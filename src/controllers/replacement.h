#pragma once

#include "model/pod.h"

namespace stowage {

// The pod that a controller would make in place of `pod`: pending, and without what its node gave it.
Pod ReplacementFor(const Pod& pod);

}  // namespace stowage
