#pragma once

#include <string>
#include <vector>

#include "model/snapshot.h"

namespace stowage {

// Warns, once for each kind, of objects that the pods refer to and the snapshot lacks.
void FindGaps(const Snapshot& snapshot, std::vector<std::string>& warnings);

}  // namespace stowage
