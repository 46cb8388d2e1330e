#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "syntax/byte_source.h"
#include "syntax/document_sink.h"

namespace stowage {

struct TypeName {
  std::string_view api_version;
  std::string_view kind;
};

// Its arguments are valid only during the call. `type` is empty for an object that names none.
using ObjectHandler = std::function<Result<>(Field object, TypeName type)>;

struct ObjectStreamOptions {
  TypeName implied;  // Of the objects that name no kind, and are in no list that does.
  std::vector<std::string>* warnings = nullptr;
  std::function<void(Field metadata)> on_list;  // Hears of each list, after its items.
};

// Hands over each object of a stream: JSON or YAML, gzipped or not, as objects, Lists, typed lists or an export of
// kube-scheduler-simulator.
[[nodiscard]] Result<> ReadObjects(std::unique_ptr<ByteSource> bytes, std::string_view origin,
                                   const ObjectHandler& handler, ObjectStreamOptions options = {});

// The same stream's documents, whatever they hold.
[[nodiscard]] Result<> ReadStream(std::unique_ptr<ByteSource> bytes, std::string_view origin, DocumentSink& sink);

}  // namespace stowage
