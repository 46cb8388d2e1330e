#pragma once

#include "syntax/byte_source.h"
#include "syntax/document_sink.h"

namespace stowage {

// Reads YAML documents, in the memory of the largest object or list item. Empty documents are passed over.
[[nodiscard]] Result<> ReadYamlStream(ByteSource& text, std::string_view origin, DocumentSink& sink,
                                      size_t first_line = 1);

}  // namespace stowage
