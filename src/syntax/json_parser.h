#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "syntax/document.h"

namespace stowage {

// Parses one JSON value at a time, reusing its memory. managedFields are validated but left out of the tree.
class JsonParser {
 public:
  JsonParser();
  ~JsonParser();

  // The document is valid until the next call. `origin` and `line` say where `text` came from.
  [[nodiscard]] Result<const Document*> Parse(std::string_view text, std::string_view origin, size_t line = 0);
  // The same for a text of any number of values, of which only the outer `levels` are wanted. The containers at the
  // last of them come out empty.
  [[nodiscard]] Result<const Document*> ParseOutline(std::string_view text, std::string_view origin, size_t levels);
  // Makes a document of each item of an array, given the line of each. They are valid until the next call. False if
  // there is any fault; Parse says what it is.
  [[nodiscard]] bool ParseItems(std::string_view array, std::string_view origin, std::span<const size_t> lines,
                                std::span<Document> documents);

 private:
  struct State;

  Result<const Document*> Build(std::string_view text, std::string_view origin, size_t line, size_t levels);

  std::unique_ptr<State> state_;
};

}  // namespace stowage
