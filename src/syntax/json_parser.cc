#include "syntax/json_parser.h"

#include <simdjson.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "syntax/json_fault.h"
#include "syntax/limits.h"

namespace stowage {
namespace {

struct TreeBuilder {
  template <class Number>
  std::string_view Spell(Number number) {
    std::array<char, 32> digits{};
    return document.Own({digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr});
  }

  void AddElement(Document::Ref parent, std::string_view key, simdjson::dom::element element,
                  size_t levels = SIZE_MAX) {
    using Element = simdjson::dom::element_type;
    using Type = Document::Type;
    if (document.size() > limits::kObjectValues) return;
    switch (element.type()) {
      case Element::OBJECT: {
        const Document::Ref object = document.Add(parent, Type::kObject, key);
        if (levels == 0) break;
        const simdjson::dom::object members = element.get_object().value_unsafe();
        for (const auto [name, member] : members) {
          if (name != "managedFields") AddElement(object, name, member, levels - 1);
        }
        break;
      }
      case Element::ARRAY: {
        const Document::Ref array = document.Add(parent, Type::kArray, key);
        if (levels == 0) break;
        const simdjson::dom::array items = element.get_array().value_unsafe();
        for (const simdjson::dom::element item : items) AddElement(array, {}, item, levels - 1);
        break;
      }
      case Element::STRING: document.Add(parent, Type::kString, key, element.get_string().value_unsafe()); break;
      case Element::INT64: document.Add(parent, Type::kPlain, key, Spell(element.get_int64().value_unsafe())); break;
      case Element::UINT64: document.Add(parent, Type::kPlain, key, Spell(element.get_uint64().value_unsafe())); break;
      case Element::DOUBLE: document.Add(parent, Type::kPlain, key, Spell(element.get_double().value_unsafe())); break;
      case Element::BOOL:
        document.Add(parent, Type::kPlain, key, element.get_bool().value_unsafe() ? "true" : "false");
        break;
      default: document.Add(parent, Type::kNull, key);
    }
  }

  Document& document;
};

}  // namespace

struct JsonParser::State {
  simdjson::dom::parser parser;
  std::string padded;
  Document document;
};

JsonParser::JsonParser() : state_(std::make_unique<State>()) {
  constexpr size_t kFirstCapacity = 4096;
  // A failure to allocate shows again in Parse.
  [[maybe_unused]] const simdjson::error_code error = state_->parser.allocate(kFirstCapacity, limits::kNesting);
}

JsonParser::~JsonParser() = default;

Result<const Document*> JsonParser::Parse(std::string_view text, std::string_view origin, size_t line) {
  return Build(text, origin, line, SIZE_MAX);
}

Result<const Document*> JsonParser::ParseOutline(std::string_view text, std::string_view origin, size_t levels) {
  return Build(text, origin, 0, levels);
}

Result<const Document*> JsonParser::Build(std::string_view text, std::string_view origin, size_t line, size_t levels) {
  const auto where = [&] { return line == 0 ? std::string(origin) : fmt::format("{}:{}", origin, line); };
  const auto too_many_values = [&] {
    return Fail("{}: one object holds over {} values, which is the limit", where(), limits::kObjectValues);
  };
  // Checked early by its commas, since the parser would first set aside memory for every value.
  if (levels == SIZE_MAX && text.size() > limits::kObjectValues &&
      std::cmp_greater(std::ranges::count(text, ','), limits::kObjectValues))
    return too_many_values();
  state_->padded.assign(text).append(simdjson::SIMDJSON_PADDING, ' ');
  simdjson::dom::element root;
  const simdjson::error_code error = state_->parser.parse(state_->padded.data(), text.size(), false).get(root);
  if (error == simdjson::DEPTH_ERROR) return Fail("{}: nests deeper than the limit of {}", where(), limits::kNesting);
  if (const std::optional<JsonFault> fault = error ? FindJsonFault(text) : std::nullopt) {
    if (line != 0) line += fault->lines_before;
    return Fail("{}: not valid JSON: {}", where(), fault->problem);
  }
  if (error)
    return Fail("{}: not valid JSON, in the value that starts here: {}", where(), simdjson::error_message(error));

  state_->document.Reset(origin, line);
  TreeBuilder{state_->document}.AddElement(Document::kNone, {}, root, levels);
  if (state_->document.size() > limits::kObjectValues) return too_many_values();
  return &state_->document;
}

bool JsonParser::ParseItems(std::string_view array, std::string_view origin, std::span<const size_t> lines,
                            std::span<Document> documents) {
  state_->padded.assign(array).append(simdjson::SIMDJSON_PADDING, ' ');
  simdjson::dom::array items;
  if (state_->parser.parse(state_->padded.data(), array.size(), false).get(items) || items.size() != lines.size())
    return false;
  size_t next = 0;
  for (const simdjson::dom::element item : items) {
    documents[next].Reset(origin, lines[next]);
    TreeBuilder{documents[next++]}.AddElement(Document::kNone, {}, item);
  }
  return true;
}

}  // namespace stowage
