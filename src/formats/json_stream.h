#pragma once

#include "formats/byte_source.h"
#include "formats/document_sink.h"

namespace stowage {

// Reads JSON values that follow one another, in the memory of the largest object or list item.
[[nodiscard]] Result<> ReadJsonStream(ByteSource& text, std::string_view origin, DocumentSink& sink);

}  // namespace stowage
