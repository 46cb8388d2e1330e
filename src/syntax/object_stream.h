#pragma once

#include <functional>
#include <memory>
#include <string>

#include "syntax/byte_source.h"
#include "syntax/field.h"

namespace stowage {

struct TypeName {
  std::string_view api_version;
  std::string_view kind;
};

// Its arguments are valid only during the call. `type` is empty for an object that names none.
using ObjectHandler = std::function<Result<>(Field object, TypeName type)>;

// Hands over each object of a stream: JSON or YAML, gzipped or not, as objects, Lists or typed lists.
[[nodiscard]] Result<> ReadObjects(std::unique_ptr<ByteSource> bytes, std::string_view origin,
                                   const ObjectHandler& handler);

}  // namespace stowage
