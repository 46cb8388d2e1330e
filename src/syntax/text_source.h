#pragma once

#include <memory>

#include "syntax/byte_source.h"

namespace stowage {

// Plain UTF-8 from bytes that may be gzipped, and may be UTF-16 with a byte order mark, as PowerShell writes.
[[nodiscard]] Result<std::unique_ptr<ByteSource>> OpenText(std::unique_ptr<ByteSource> bytes);

}  // namespace stowage
