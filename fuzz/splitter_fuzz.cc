// The splitter must accept every JSON object that the parser does, unless its items are not objects.

#include "fuzz/harness.h"
#include "syntax/json_parser.h"
#include "syntax/json_stream.h"

namespace {

using namespace stowage;

struct CountingSink final : DocumentSink {
  Result<> OnDocument(Field /*root*/) override { return Count(roots); }
  Result<> OnListStart(Field /*list*/) override { return {}; }
  Result<> OnListItem(Field /*item*/) override { return {}; }
  Result<> OnListEnd(Field /*list*/) override { return Count(roots); }
  static Result<> Count(int& counter) {
    ++counter;
    return {};
  }

  int roots = 0;
};

}  // namespace

void Fuzz(std::string_view text) {
  CountingSink sink;
  const Result<> split = ReadJsonStream(OpenMemory(text), "input", sink);
  JsonParser parser;
  const Result<const Document*> whole = parser.Parse(text, "input");
  if (!whole || !Field(**whole).Is(Document::Type::kObject)) return;
  Require(split ? sink.roots == 1 : split.error().message.find("an object in the list") != std::string::npos);
}
