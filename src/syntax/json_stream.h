#pragma once

#include "syntax/byte_source.h"
#include "syntax/document_sink.h"

namespace stowage {

// Reads JSON values that follow one another, in the memory of the largest object or list item.
// If YAML follows them, as in joined files, it reads that too.
[[nodiscard]] Result<> ReadJsonStream(std::unique_ptr<ByteSource> text, std::string_view origin, DocumentSink& sink);

}  // namespace stowage
