#pragma once

#include <string>

#include "model/meta.h"

namespace stowage {

// What a watch found out about its kind, after which this is named. No API server has such an object.
struct ServedKind {
  ObjectMeta meta;
  std::string api_version;
  std::string fault;       // Why the kind cannot be read, or empty.
  bool is_absent = false;  // The fault is that the server has it in no version that we read.
};

}  // namespace stowage
