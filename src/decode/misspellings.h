#pragma once

#include <string>
#include <vector>

#include "syntax/field.h"

namespace stowage {

// Warns of keys in a decoded manifest that look like scheduling fields, misspelt or in the wrong place.
// The manifest must have been read with Field::RecordLookups.
void FindMisspellings(Field manifest, std::vector<std::string>& warnings);

}  // namespace stowage
