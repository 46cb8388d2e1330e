#include "syntax/json_pipeline.h"

#include <utility>

#include "syntax/limits.h"

namespace stowage {
namespace {

constexpr size_t kShortList = 1000;
constexpr size_t kBatchItems = 256;
constexpr size_t kBatchBytes = size_t{512} * 1024;
// A larger item is parsed alone, where the limits on one object are checked.
constexpr size_t kLargestBatchedBytes = size_t{64} * 1024;
static_assert(kLargestBatchedBytes < limits::kObjectValues);

}  // namespace

Result<> JsonPipeline::ParseAndHandle(std::string_view text, size_t line) {
  STOWAGE_ASSIGN(const Document* document, parser_.Parse(text, origin_, line));
  return handler_(Field(*document));
}

Result<> JsonPipeline::Add(std::string_view text, size_t line) {
  if (++items_ <= kShortList || text.size() > kLargestBatchedBytes) {
    STOWAGE_TRY(Flush());
    return ParseAndHandle(text, line);
  }
  if (!batches_[0]) batches_[0] = std::make_unique<Batch>();
  Batch& batch = *batches_[0];
  if (batch.lines.empty()) batch.array = "[";
  batch.ends.push_back(batch.array.append(text).size());
  batch.array.push_back(',');
  batch.lines.push_back(line);
  return batch.lines.size() == kBatchItems || batch.array.size() >= kBatchBytes ? Turn() : Result<>();
}

Result<> JsonPipeline::Turn() {
  if (Batch* batch = batches_[0].get(); batch && !batch->lines.empty()) {
    batch->array.back() = ']';
    batch->documents.resize(kBatchItems);
    // Where no thread can be started, this parses when the result is asked for.
    batch->parsed = std::async(std::launch::async | std::launch::deferred, [batch, origin = origin_] {
      return batch->parser.ParseItems(batch->array, origin, batch->lines, batch->documents);
    });
  }
  std::swap(batches_[0], batches_[1]);
  Result<> handed = batches_[0] ? HandOver(*batches_[0]) : Result<>();
  if (!handed) batches_ = {};
  return handed;
}

Result<> JsonPipeline::Flush() {
  STOWAGE_TRY(Turn());
  return Turn();
}

Result<> JsonPipeline::HandOver(Batch& batch) {
  if (batch.lines.empty()) return {};
  const bool is_sound = batch.parsed.get();
  for (size_t i = 0; i < batch.lines.size(); ++i) {
    const size_t start = i == 0 ? 1 : batch.ends[i - 1] + 1;
    STOWAGE_TRY(
        is_sound ? handler_(Field(batch.documents[i]))
                 : ParseAndHandle(std::string_view(batch.array).substr(start, batch.ends[i] - start), batch.lines[i]));
  }
  batch.ends.clear();
  batch.lines.clear();
  return {};
}

}  // namespace stowage
