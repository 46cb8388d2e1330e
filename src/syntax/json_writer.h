#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>

#include "syntax/field.h"

namespace stowage {

// Builds compact JSON text. It places commas itself; the caller pairs each Begin with its End.
class JsonWriter {
 public:
  JsonWriter& BeginObject() { return Open('{'); }
  JsonWriter& EndObject() { return Close('}'); }
  JsonWriter& BeginArray() { return Open('['); }
  JsonWriter& EndArray() { return Close(']'); }
  JsonWriter& BeginObject(std::string_view key) { return Key(key).BeginObject(); }
  JsonWriter& BeginArray(std::string_view key) { return Key(key).BeginArray(); }
  JsonWriter& Key(std::string_view key);

  JsonWriter& Value(std::string_view text);
  JsonWriter& Value(const char* text) { return Value(std::string_view(text)); }
  JsonWriter& Value(double number);
  JsonWriter& Value(bool flag) { return Raw(flag ? "true" : "false"); }
  template <std::integral Integer>
  JsonWriter& Value(Integer number) {
    return Raw(std::to_string(number));
  }
  // A whole value of a document. Unquoted YAML text becomes a number or a boolean where it spells one.
  JsonWriter& Value(Field field);
  // As Value, but leaves out the members that nobody has read.
  JsonWriter& ReadPartsOf(Field field);
  // Text that is JSON already.
  JsonWriter& Raw(std::string_view json);

  template <class T>
  JsonWriter& Member(std::string_view key, const T& value) {
    return Key(key).Value(value);
  }
  template <class Range>
  JsonWriter& ArrayMember(std::string_view key, const Range& values) {
    BeginArray(key);
    for (const auto& value : values) Value(value);
    return EndArray();
  }

  // Hands over the text so far. Writing can go on, so a long output can be streamed.
  std::string Take() { return std::exchange(text_, {}); }

 private:
  JsonWriter& Open(char bracket);
  JsonWriter& Close(char bracket);
  JsonWriter& Copy(Field field, bool read_parts_only);

  std::string text_;
  bool needs_comma_ = false;
};

}  // namespace stowage
