#pragma once

#include <array>
#include <functional>
#include <future>
#include <string>
#include <vector>

#include "syntax/field.h"
#include "syntax/json_parser.h"

namespace stowage {

// Parses the items of a long list in batches on a second thread, while the batch before is decoded on the caller's.
// Items are handed over in order, and on the caller's thread. A short list starts no thread.
class JsonPipeline {
 public:
  using Handler = std::function<Result<>(Field item)>;

  // `parser` serves for the items that are not parsed in a batch.
  JsonPipeline(JsonParser& parser, std::string_view origin, Handler handler)
      : parser_(parser), origin_(origin), handler_(std::move(handler)) {}

  // The error may be that of an earlier item. No item is handed over after an error.
  [[nodiscard]] Result<> Add(std::string_view text, size_t line);
  // Hands over all that it still holds.
  [[nodiscard]] Result<> Flush();

 private:
  struct Batch {
    std::string array;  // The items, after a bracket and with a comma after each.
    std::vector<size_t> ends;
    std::vector<size_t> lines;
    JsonParser parser;
    std::vector<Document> documents;
    std::future<bool> parsed;  // Last, so that its thread ends before the rest goes.
  };

  [[nodiscard]] Result<> ParseAndHandle(std::string_view text, size_t line);
  // Starts to parse the batch that is being filled, and hands over the other.
  [[nodiscard]] Result<> Turn();
  [[nodiscard]] Result<> HandOver(Batch& batch);

  JsonParser& parser_;
  std::string_view origin_;
  Handler handler_;
  size_t items_ = 0;
  std::array<std::unique_ptr<Batch>, 2> batches_;  // The one that is being filled, and the one that is being parsed.
};

}  // namespace stowage
