#pragma once

#include <cstdint>
#include <initializer_list>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/time.h"
#include "model/quantity.h"
#include "syntax/document.h"

namespace stowage {

// A place in a Document, which may hold nothing. Null counts as absent.
// A getter that meets the wrong kind of value records a fault in the document and returns its fallback, so a decoder
// reads straight through and asks for Status() once, at the end.
class Field {
 public:
  class Children;

  explicit Field(const Document& document) : Field(document, document.size() == 0 ? Document::kNone : 0) {}

  explicit operator bool() const { return Is(Document::Type::kString) || Is(Document::Type::kPlain) || IsContainer(); }
  bool Is(Document::Type type) const { return ref_ != Document::kNone && value().type == type; }
  bool IsContainer() const { return Is(Document::Type::kArray) || Is(Document::Type::kObject); }
  bool WasRead() const { return ref_ != Document::kNone && value().read; }
  // Its name in the object that holds it.
  std::string_view key() const { return ref_ == Document::kNone ? missing_key_ : value().key; }

  // `key` must outlive the result.
  Field operator[](std::string_view key) const;
  Children Items() const;
  Children Members() const;
  // The members or items, without counting them as read.
  Children Peek() const;
  // Records a fault if the value is absent or empty text.
  const Field& Required() const;

  // Any scalar is text, since people leave the quotes off numbers and booleans.
  std::string_view Text(std::string_view fallback = {}) const;
  std::string String(std::string_view fallback = {}) const { return std::string(Text(fallback)); }
  std::vector<std::string> Strings() const;
  bool Bool(bool fallback = false) const;
  std::optional<double> Number() const;
  std::optional<int64_t> Int(int64_t least = std::numeric_limits<int64_t>::min(),
                             int64_t most = std::numeric_limits<int64_t>::max()) const;
  std::optional<int32_t> Int32(int32_t least = std::numeric_limits<int32_t>::min(),
                               int32_t most = std::numeric_limits<int32_t>::max()) const;
  // Refuses a negative quantity.
  std::optional<Quantity> AsQuantity() const;
  std::optional<Time> AsTime() const;
  std::optional<Duration> AsDuration() const;
  // The position of the text among `names`. Empty text counts as absent.
  std::optional<size_t> OneOf(std::span<const std::string_view> names) const;
  std::optional<size_t> OneOf(std::initializer_list<std::string_view> names) const {
    return OneOf(std::span(names.begin(), names.size()));
  }

  // Records a fault at this place, unless the document has one already.
  template <class... Args>
  void Reject(fmt::format_string<Args...> format, Args&&... args) const {
    RecordFault(fmt::format(format, std::forward<Args>(args)...));
  }
  // The same for a fault of form, which no version of the API server would store.
  template <class... Args>
  void RejectForm(fmt::format_string<Args...> format, Args&&... args) const {
    document_->malformed_ = true;
    RecordFault(fmt::format(format, std::forward<Args>(args)...));
  }
  // "file:line: Kind name: path.to.field"
  std::string Where() const;
  [[nodiscard]] Result<> Status() const { return document_->Status(); }

  // Strict reading. After RecordLookups(), the keys that a decoder asks for are the valid ones.
  void RecordLookups() const { document_->records_lookups_ = true; }
  // Counts this value and all within it as read.
  void Accept() const;
  void Accept(std::initializer_list<std::string_view> keys) const;
  // Records a fault for the first key within this value that nobody read, naming the nearest valid one.
  void RejectUnknownKeys() const;
  void RejectAsUnknown() const;
  // Keys that nobody read, in objects that somebody did.
  std::vector<Field> UnreadMembers() const;
  // The keys that were asked for in the object that holds this field.
  std::vector<std::string_view> ValidSiblingKeys() const;
  Field Parent() const { return {*document_, ref_ == Document::kNone ? missing_from_ : value().parent}; }

  // A copy that outlives the parser's buffer.
  Document Copy() const;
  const Document& document() const { return *document_; }

 private:
  Field(const Document& document, Document::Ref ref) : document_(&document), ref_(ref) {}

  const Document::Value& value() const { return (*document_)[ref_]; }
  Children ReadChildren(Document::Type type, std::string_view expected) const;
  void RecordFault(std::string_view problem) const;
  std::string Path() const;

  const Document* document_;
  Document::Ref ref_;
  Document::Ref missing_from_ = Document::kNone;
  std::string_view missing_key_;
};

class Field::Children {
 public:
  class Iterator {
   public:
    explicit Iterator(Field field) : field_(field) {}
    Field operator*() const { return field_; }
    Iterator& operator++() {
      field_.ref_ = field_.value().next;
      return *this;
    }
    bool operator==(const Iterator& other) const { return field_.ref_ == other.field_.ref_; }

   private:
    Field field_;
  };

  explicit Children(Field first) : first_(first) {}
  Iterator begin() const { return Iterator(first_); }
  Iterator end() const { return Iterator(Field(*first_.document_, Document::kNone)); }
  bool empty() const { return begin() == end(); }

 private:
  Field first_;
};

// What `decode` makes of each item of a list.
template <class Decode>
auto DecodeEach(Field list, Decode decode) {
  std::vector<decltype(decode(list))> decoded;
  for (const Field item : list.Items()) decoded.push_back(decode(item));
  return decoded;
}

}  // namespace stowage
