#include "syntax/json_writer.h"

#include <cmath>

namespace stowage {
namespace {

bool TakeDigits(std::string_view& text) {
  const size_t count = std::min(text.find_first_not_of("0123456789"), text.size());
  text.remove_prefix(count);
  return count > 0;
}

bool TakeAnyOf(std::string_view& text, std::string_view symbols) {
  const bool found = !text.empty() && symbols.find(text[0]) != std::string_view::npos;
  if (found) text.remove_prefix(1);
  return found;
}

// The code point and size of a character that a terminal would obey, or that YAML forbids or takes for a line break.
// Size 0 for none.
std::pair<int, size_t> ControlAtStart(std::string_view text) {
  const auto byte = [&](size_t i) { return i < text.size() ? static_cast<unsigned char>(text[i]) : 0; };
  if (byte(0) < 0x20 || byte(0) == 0x7f) return {byte(0), 1};
  if (byte(0) == 0xc2 && byte(1) >= 0x80 && byte(1) < 0xa0) return {byte(1), 2};
  if (byte(0) == 0xe2 && byte(1) == 0x80 && (byte(2) == 0xa8 || byte(2) == 0xa9)) return {0x2028 + byte(2) - 0xa8, 3};
  if (byte(0) == 0xef && byte(1) == 0xbf && byte(2) >= 0xbe) return {0xfffe + byte(2) - 0xbe, 3};
  return {0, 0};
}

bool IsJsonLiteral(std::string_view text) {
  if (text == "true" || text == "false") return true;
  TakeAnyOf(text, "-");
  if (!TakeAnyOf(text, "0") && !TakeDigits(text)) return false;
  if (TakeAnyOf(text, ".") && !TakeDigits(text)) return false;
  if (!TakeAnyOf(text, "eE")) return text.empty();
  TakeAnyOf(text, "+-");
  return TakeDigits(text) && text.empty();
}

}  // namespace

JsonWriter& JsonWriter::Raw(std::string_view json) {
  if (needs_comma_) text_ += ',';
  text_ += json;
  needs_comma_ = true;
  return *this;
}

JsonWriter& JsonWriter::Open(char bracket) {
  Raw({&bracket, 1});
  needs_comma_ = false;
  return *this;
}

JsonWriter& JsonWriter::Close(char bracket) {
  text_ += bracket;
  needs_comma_ = true;
  return *this;
}

JsonWriter& JsonWriter::Key(std::string_view key) {
  Value(key);
  text_ += ':';
  needs_comma_ = false;
  return *this;
}

JsonWriter& JsonWriter::Value(std::string_view text) {
  Raw("\"");
  while (!text.empty()) {
    if (const auto [control, size] = ControlAtStart(text); size > 0) {
      text_ += fmt::format("\\u{:04x}", control);
      text.remove_prefix(size);
      continue;
    }
    const char c = text[0];
    text.remove_prefix(1);
    if (c == '"' || c == '\\') text_ += '\\';
    text_ += c;
  }
  text_ += '"';
  return *this;
}

JsonWriter& JsonWriter::Value(double number) { return Raw(std::isfinite(number) ? fmt::format("{}", number) : "null"); }

JsonWriter& JsonWriter::Value(Field field) { return Copy(field, false); }

JsonWriter& JsonWriter::ReadPartsOf(Field field) { return Copy(field, true); }

JsonWriter& JsonWriter::Copy(Field field, bool read_parts_only) {
  if (!field) return Raw("null");
  if (!field.IsContainer()) {
    return field.Is(Document::Type::kPlain) && IsJsonLiteral(field.Text()) ? Raw(field.Text()) : Value(field.Text());
  }
  const bool is_object = field.Is(Document::Type::kObject);
  Open(is_object ? '{' : '[');
  for (const Field child : field.Peek()) {
    if (read_parts_only && !child.WasRead()) continue;
    if (is_object) Key(child.key());
    Copy(child, read_parts_only);
  }
  return Close(is_object ? '}' : ']');
}

}  // namespace stowage
