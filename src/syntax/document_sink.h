#pragma once

#include "syntax/field.h"

namespace stowage {

// Receives a stream's documents. The `items` of a top-level object come one at a time, so that a List of any size
// takes the memory of one item. A Field is valid only during the call.
class DocumentSink {
 public:
  virtual ~DocumentSink() = default;

  // A whole document, or an item of a top-level array.
  [[nodiscard]] virtual Result<> OnDocument(Field root) = 0;
  // `list` has the keys that came before `items`.
  [[nodiscard]] virtual Result<> OnListStart(Field list) = 0;
  [[nodiscard]] virtual Result<> OnListItem(Field item) = 0;
  // `list` has all of its keys, and no items.
  [[nodiscard]] virtual Result<> OnListEnd(Field list) = 0;
};

}  // namespace stowage
