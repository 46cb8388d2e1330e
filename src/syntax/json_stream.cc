#include "syntax/json_stream.h"

#include <algorithm>
#include <cstring>

#include "syntax/json_parser.h"
#include "syntax/json_pipeline.h"
#include "syntax/json_scan.h"
#include "syntax/limits.h"
#include "syntax/noise.h"
#include "syntax/yaml_stream.h"

namespace stowage {
namespace {

class JsonSplitter {
 public:
  JsonSplitter(std::unique_ptr<ByteSource> source, std::string_view origin, DocumentSink& sink)
      : source_(std::move(source)), origin_(origin), sink_(sink) {}

  Result<> ReadAll() {
    while (true) {
      STOWAGE_ASSIGN(const bool after_separator, SkipFiller());
      if (rest_.empty()) return {};
      if (rest_[0] == '{') {
        STOWAGE_TRY(ReadObjectOrList());
      } else if (rest_[0] == '[') {
        STOWAGE_TRY(ReadItems(&DocumentSink::OnDocument));
      } else if (after_separator || rest_.starts_with("apiVersion:") || rest_.starts_with("kind:")) {
        return ReadYamlStream(*Prepend(std::string(rest_), std::move(source_)), origin_, sink_, line_);
      } else {
        return Unexpected("a JSON object");
      }
    }
  }

 private:
  static constexpr size_t kFirstBufferBytes = size_t{256} * 1024;

  // Reads on, keeping what has not been consumed. False at the end of the input.
  Result<bool> Refill() {
    if (rest_.size() >= limits::kObjectBytes) {
      return Fail("{}:{}: one object is over {} MiB, which is the limit", origin_, line_,
                  limits::kObjectBytes / limits::kMiB);
    }
    const size_t kept = rest_.size();
    if (kept > 0) std::memmove(buffer_.data(), rest_.data(), kept);
    buffer_.resize(std::min(limits::kObjectBytes, std::max({buffer_.size(), kFirstBufferBytes, 2 * kept})));
    const Result<size_t> added = source_->Read(std::span(buffer_).subspan(kept));
    if (!added) return Fail("{}: {}", origin_, added.error().message);
    rest_ = std::string_view(buffer_).substr(0, kept + *added);
    return *added > 0;
  }

  void Consume(size_t size) {
    line_ += CountLines(rest_.substr(0, size));
    rest_.remove_prefix(size);
  }

  Result<> SkipSpace() {
    for (bool more = true; more;) {
      Consume(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
      if (!rest_.empty()) break;
      STOWAGE_ASSIGN(more, Refill());
    }
    return {};
  }

  // The rest of this line, or as much of a very long one as the buffer holds.
  Result<std::string_view> PeekLine() {
    constexpr size_t kLongestPeek = kFirstBufferBytes / 2;
    if (rest_.size() < kLongestPeek && rest_.find('\n') == std::string_view::npos) STOWAGE_TRY(Refill());
    return rest_.substr(0, rest_.find('\n'));
  }

  // Passes over what stands between values. Returns whether YAML's "---" was among it.
  Result<bool> SkipFiller() {
    NoiseTracker noise;
    bool separated = false;
    for (bool after_noise = false;;) {
      STOWAGE_TRY(SkipSpace());
      if (!after_noise && rest_.starts_with('{')) return separated;
      STOWAGE_ASSIGN(const std::string_view line, PeekLine());
      if (line.empty()) break;
      const Result<std::optional<std::string_view>> data = noise.DataOn(line);
      if (!data) return Fail("{}:{}: {}", origin_, line_, data.error().message);
      after_noise = !*data;
      if (*data && (*data)->size() < line.size()) {
        Consume(line.size() - (*data)->size());
        continue;
      }
      if (!after_noise && !line.starts_with("---") && !line.starts_with('#')) break;
      separated = separated || (!after_noise && line.starts_with("---"));
      Consume(line.size());
    }
    if (const Result<> whole = noise.Finish(); !whole) return Fail("{}: {}", origin_, whole.error().message);
    return separated;
  }

  Result<JsonStop> Scan(int depth, bool stop_at_items) {
    while (true) {
      const JsonStop stop = ScanJson(rest_, depth, stop_at_items);
      if (stop.kind != JsonStop::Kind::kNeedsMore) return stop;
      STOWAGE_ASSIGN(const bool more, Refill());
      if (!more) return CutOff();
    }
  }

  using Handler = Result<> (DocumentSink::*)(Field);

  Result<> Deliver(std::string_view text, size_t line, Handler handler) {
    STOWAGE_ASSIGN(const Document* document, parser_.Parse(text, origin_, line));
    return (sink_.*handler)(Field(*document));
  }

  Result<> ReadObjectOrList() {
    STOWAGE_ASSIGN(const JsonStop stop, Scan(0, true));
    if (stop.kind == JsonStop::Kind::kClosed) {
      STOWAGE_TRY(Deliver(rest_.substr(0, stop.offset), line_, &DocumentSink::OnDocument));
      Consume(stop.offset);
      return {};
    }

    const std::string head = std::string(rest_.substr(0, stop.offset)) + "[]";
    STOWAGE_TRY(Deliver(head + "}", line_, &DocumentSink::OnListStart));
    Consume(stop.offset);
    STOWAGE_TRY(ReadItems(&DocumentSink::OnListItem));
    STOWAGE_ASSIGN(const JsonStop end, Scan(1, false));
    // The head has been checked, so lines are counted to be right for what follows it.
    STOWAGE_TRY(
        Deliver(head + std::string(rest_.substr(0, end.offset)), line_ - CountLines(head), &DocumentSink::OnListEnd));
    Consume(end.offset);
    return {};
  }

  Result<> ReadItems(Handler handler) {
    JsonPipeline items(parser_, origin_, [&](Field item) { return (sink_.*handler)(item); });
    Result<> split = SplitItems(items);
    STOWAGE_TRY(items.Flush());  // A fault in one of these comes earlier in the file.
    return split;
  }

  Result<> SplitItems(JsonPipeline& items) {
    Consume(1);
    STOWAGE_TRY(SkipSpace());
    for (bool more = !rest_.starts_with(']'); more;) {
      if (!rest_.starts_with('{')) return Unexpected("an object in the list");
      STOWAGE_ASSIGN(const JsonStop end, Scan(0, false));
      STOWAGE_TRY(items.Add(rest_.substr(0, end.offset), line_));
      Consume(end.offset);
      STOWAGE_TRY(SkipSpace());
      more = rest_.starts_with(',');
      if (more) Consume(1);
      STOWAGE_TRY(SkipSpace());
    }
    if (!rest_.starts_with(']')) return Unexpected("a comma or the end of the list");
    Consume(1);
    return {};
  }

  tl::unexpected<Error> CutOff() const {
    return Fail("{}:{}: the JSON that starts here never ends: the file is cut off, or a bracket or quote is missing",
                origin_, line_);
  }

  tl::unexpected<Error> Unexpected(std::string_view expected) const {
    constexpr size_t kShown = 40;
    if (rest_.empty()) return CutOff();
    return Fail("{}:{}: expected {}, found \"{}\"", origin_, line_, expected,
                rest_.substr(0, std::min(kShown, rest_.find_first_of("\r\n"))));
  }

  std::unique_ptr<ByteSource> source_;
  std::string_view origin_;
  DocumentSink& sink_;
  JsonParser parser_;
  std::string buffer_;
  std::string_view rest_;
  size_t line_ = 1;
};

}  // namespace

Result<> ReadJsonStream(std::unique_ptr<ByteSource> text, std::string_view origin, DocumentSink& sink) {
  return JsonSplitter(std::move(text), origin, sink).ReadAll();
}

}  // namespace stowage
