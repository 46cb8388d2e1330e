#pragma once

#include <cstdint>
#include <forward_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace stowage {

// One JSON or YAML value as a tree. Parsers build it; everyone else reads it through Field.
// It remembers which values were read and the first fault found, so decoders need not check each step.
class Document {
 public:
  using Ref = uint32_t;
  static constexpr Ref kNone = UINT32_MAX;

  // A kPlain scalar is a number, a boolean or unquoted YAML text: whoever reads it decides.
  enum class Type : uint8_t { kNull, kString, kPlain, kArray, kObject };

  struct Value {
    Type type = Type::kNull;
    mutable bool read = false;
    uint32_t line = 0;  // 0 where the parser does not tell.
    Ref parent = kNone;
    Ref first_child = kNone;
    Ref last_child = kNone;
    Ref next = kNone;
    std::string_view key;
    std::string_view text;
  };

  Document() = default;
  Document(Document&&) = default;
  Document& operator=(Document&&) = default;

  // Empties the tree and keeps its memory. `line` is where it starts in the file called `origin`.
  void Reset(std::string_view origin, size_t line);
  // Appends a child to `parent`, or makes the root. The views must outlive the tree: see Own.
  Ref Add(Ref parent, Type type, std::string_view key, std::string_view text = {}, uint32_t line = 0) {
    const auto added = static_cast<Ref>(values_.size());
    // Filled in place, since copying a value that was just written field by field stalls the CPU.
    Value& value = values_.emplace_back();
    value.type = type;
    value.line = line;
    value.parent = parent;
    value.key = key;
    value.text = text;
    if (parent != kNone) {
      Value& holder = values_[parent];
      (holder.first_child == kNone ? holder.first_child : values_[holder.last_child].next) = added;
      holder.last_child = added;
    }
    return added;
  }
  // Appends a deep copy of a value, which may be in this document.
  Ref AddCopy(Ref parent, std::string_view key, const Document& from, Ref source);
  // Takes a child out of its parent.
  void Detach(Ref child);
  // A copy of `text` that lives as long as the tree.
  std::string_view Own(std::string_view text);

  const Value& operator[](Ref ref) const { return values_[ref]; }
  size_t size() const { return values_.size(); }
  const std::string& origin() const { return origin_; }

  // Names the object in messages, as in "Pod shop/web-1".
  void SetSubject(std::string_view kind, std::string_view ns, std::string_view name) const;
  // The first fault that a Field reported.
  [[nodiscard]] Result<> Status() const;
  // The same without the file and the object: "path.to.field: problem".
  const std::string& fault_in_object() const { return fault_in_object_; }
  // Whether any fault was one of form, such as text for a number, and not a value that breaks a rule.
  bool is_malformed() const { return malformed_; }

 private:
  friend class Field;

  struct Lookup {
    Ref object;
    std::string key;
  };

  std::vector<Value> values_;
  std::forward_list<std::string> owned_;  // Blocks that never grow past their capacity.
  std::string origin_;
  size_t line_ = 0;

  mutable std::string subject_;
  mutable std::optional<Error> fault_;
  mutable std::string fault_in_object_;
  mutable bool malformed_ = false;
  mutable bool records_lookups_ = false;
  mutable std::vector<Lookup> lookups_;
};

}  // namespace stowage
