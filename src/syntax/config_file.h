#pragma once

#include <memory>
#include <string>
#include <vector>

#include "syntax/byte_source.h"
#include "syntax/field.h"

namespace stowage {

// Every object of a small stream, such as a config file, kept in memory.
[[nodiscard]] Result<std::vector<Document>> ReadDocuments(std::unique_ptr<ByteSource> bytes, std::string_view origin);
[[nodiscard]] Result<std::vector<Document>> ReadDocuments(const std::string& path);

// The one document of `kind` in a config file: bare, or as text within a ConfigMap.
[[nodiscard]] Result<Document> ReadConfigDocument(std::unique_ptr<ByteSource> bytes, std::string_view origin,
                                                  std::string_view kind);

}  // namespace stowage
