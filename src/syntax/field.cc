#include "syntax/field.h"

#include <charconv>
#include <cmath>

#include "base/text.h"

namespace stowage {
namespace {

using Type = Document::Type;

std::string Quoted(std::string_view text) {
  constexpr size_t kShown = 80;
  return fmt::format("\"{}{}\"", text.substr(0, kShown), text.size() > kShown ? "..." : "");
}

std::optional<double> ParseNumber(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(number)) return std::nullopt;
  return number;
}

// YAML 1.1, which Kubernetes reads, allows 1_000, 0x10, 0o17 and 017.
std::optional<int64_t> ParseYamlInteger(std::string_view text) {
  if (text.size() < 2 || (text[0] != '0' && text.find('_') == std::string_view::npos)) return ParseInteger(text);
  std::string digits(text);
  std::erase(digits, '_');
  if (!digits.starts_with('0')) return ParseInteger(digits);
  const size_t prefix = digits.starts_with("0x") || digits.starts_with("0o") ? 2 : 0;
  int64_t value = 0;
  const char* last = digits.data() + digits.size();
  const auto [end, error] = std::from_chars(digits.data() + prefix, last, value, digits.starts_with("0x") ? 16 : 8);
  if (error != std::errc() || end != last) return ParseInteger(digits);
  return value;
}

}  // namespace

Field Field::operator[](std::string_view key) const {
  if (ref_ == Document::kNone) return *this;
  Field found(*document_, Document::kNone);
  found.missing_from_ = ref_;
  found.missing_key_ = key;
  if (!Is(Type::kObject)) {
    if (*this) RejectForm("expected an object with keys such as \"{}\"", key);
    return found;
  }
  if (document_->records_lookups_) document_->lookups_.push_back({ref_, std::string(key)});
  for (Document::Ref child = value().first_child; child != Document::kNone; child = (*document_)[child].next) {
    const Document::Value& member = (*document_)[child];
    if (member.key != key) continue;
    member.read = true;
    const Field again(*document_, child);
    if (found.ref_ != Document::kNone && (again.IsContainer() || found.IsContainer() || found.Text() != again.Text())) {
      again.RejectForm("the key appears twice; keep one, or put \"---\" between two objects");
    }
    found = again;
  }
  return found;
}

Field::Children Field::Peek() const {
  return Children(Field(*document_, ref_ == Document::kNone ? Document::kNone : value().first_child));
}

Field::Children Field::ReadChildren(Type type, std::string_view expected) const {
  // Templates and converters write an empty value as [], {} or "" without regard to its type.
  if (!Is(type) && *this && (!Peek().empty() || !value().text.empty())) {
    RejectForm("expected {}", expected);
    return Children(Field(*document_, Document::kNone));
  }
  for (const Field child : Peek()) child.value().read = true;
  return Peek();
}

Field::Children Field::Items() const { return ReadChildren(Type::kArray, "a list"); }

Field::Children Field::Members() const { return ReadChildren(Type::kObject, "an object of keys and values"); }

const Field& Field::Required() const {
  if (!*this || (!IsContainer() && value().text.empty())) Reject("is missing; it is required");
  return *this;
}

std::string_view Field::Text(std::string_view fallback) const {
  if (IsContainer()) RejectForm("expected a single value, not {}", Is(Type::kArray) ? "a list" : "an object");
  return *this && !value().text.empty() ? value().text : fallback;
}

std::vector<std::string> Field::Strings() const {
  return DecodeEach(*this, [](Field item) { return item.String(); });
}

bool Field::Bool(bool fallback) const {
  constexpr std::string_view kTrue[] = {"true", "True", "TRUE", "yes", "Yes", "YES", "on", "On", "ON", "y", "Y"};
  constexpr std::string_view kFalse[] = {"false", "False", "FALSE", "no", "No", "NO", "off", "Off", "OFF", "n", "N"};
  const std::string_view text = Text();
  if (text.empty()) return fallback;
  if (Contains(kTrue, text)) return true;
  if (!Contains(kFalse, text)) RejectForm("{} is not a boolean; write true or false", Quoted(text));
  return false;
}

std::optional<double> Field::Number() const {
  const std::string_view text = Trim(Text());
  if (text.empty()) return std::nullopt;
  const std::optional<double> number = ParseNumber(text);
  if (!number) RejectForm("{} is not a number; write one like 20 or 22.5", Quoted(text));
  return number;
}

std::optional<int64_t> Field::Int(int64_t least, int64_t most) const {
  constexpr double kExactInDouble = 0x1p53;
  const std::string_view text = Trim(Text());
  if (text.empty()) return std::nullopt;
  std::optional<int64_t> number = Is(Type::kPlain) ? ParseYamlInteger(text) : ParseInteger(text);
  if (const auto real = number ? std::nullopt : ParseNumber(text);
      real && std::trunc(*real) == *real && std::abs(*real) < kExactInDouble) {
    number = static_cast<int64_t>(*real);
  }
  if (!number) {
    RejectForm("{} is not a whole number", Quoted(text));
  } else if (*number < least || *number > most) {
    Reject("{} is out of range; use {} to {}", *number, least, most);
    return std::nullopt;
  }
  return number;
}

std::optional<int32_t> Field::Int32(int32_t least, int32_t most) const {
  const std::optional<int64_t> number = Int(least, most);
  return number ? std::optional(static_cast<int32_t>(*number)) : std::nullopt;
}

std::optional<Quantity> Field::AsQuantity() const {
  if (!*this) return std::nullopt;
  const std::string_view text = Text();
  std::optional<Quantity> quantity = Quantity::Parse(text);
  if (const auto number = !quantity && Is(Type::kPlain) ? ParseYamlInteger(text) : std::nullopt) {
    quantity = Quantity::FromUnits(*number);
  }
  if (!quantity) {
    RejectForm("{} is not a quantity; write one like 500m, 2, 512Mi or 1.5G", Quoted(text));
  } else if (*quantity < Quantity()) {
    Reject("{} is negative; use 0 or more", Quoted(text));
    return std::nullopt;
  }
  return quantity;
}

std::optional<Time> Field::AsTime() const {
  const std::string_view text = Text();
  if (text.empty()) return std::nullopt;
  const std::optional<Time> time = ParseTime(text);
  if (!time) RejectForm("{} is not a time; write one like 2025-01-31T12:00:00Z", Quoted(text));
  return time;
}

std::optional<Duration> Field::AsDuration() const {
  const std::string_view text = Text();
  if (text.empty()) return std::nullopt;
  const std::optional<Duration> duration = ParseDuration(text);
  if (!duration) RejectForm("{} is not a duration; write one like 90s, 10m or 1h30m", Quoted(text));
  return duration;
}

std::optional<size_t> Field::OneOf(std::span<const std::string_view> names) const {
  const std::string_view text = Text();
  if (text.empty()) return std::nullopt;
  const auto found = std::ranges::find(names, text);
  if (found != names.end()) return found - names.begin();
  Reject("unknown value {}{} Valid: {}", Quoted(text), Suggest(text, names, "."), Join(names, ", "));
  return std::nullopt;
}

std::string Field::Path() const {
  const Field parent = Parent();
  if (parent.ref_ == Document::kNone) return "";
  const std::string above = parent.Path();
  if (ref_ == Document::kNone || !parent.Is(Type::kArray))
    return fmt::format("{}{}{}", above, above.empty() ? "" : ".", key());
  size_t position = 0;
  for (Document::Ref each = parent.value().first_child; each != ref_; each = (*document_)[each].next) ++position;
  return fmt::format("{}[{}]", above, position);
}

std::string Field::Where() const {
  const Document::Ref nearest = ref_ == Document::kNone ? missing_from_ : ref_;
  const size_t own_line = nearest == Document::kNone ? 0 : (*document_)[nearest].line;
  std::string where = document_->origin_;
  if (const size_t line = own_line != 0 ? own_line : document_->line_; line != 0) where += fmt::format(":{}", line);
  for (const std::string& part : {document_->subject_, Path()}) {
    if (!part.empty()) where += ": " + part;
  }
  return where;
}

void Field::RecordFault(std::string_view problem) const {
  if (document_->fault_) return;
  document_->fault_ = Error{.message = fmt::format("{}: {}", Where(), problem)};
  document_->fault_in_object_ = fmt::format("{}: {}", Path(), problem);
}

void Field::Accept() const {
  if (ref_ != Document::kNone) value().read = true;
  for (const Field child : Peek()) child.Accept();
}

void Field::Accept(std::initializer_list<std::string_view> keys) const {
  for (const std::string_view key : keys) (*this)[key].Accept();
}

std::vector<Field> Field::UnreadMembers() const {
  std::vector<Field> unread;
  std::vector<Field> open = {*this};
  for (size_t i = 0; i < open.size(); ++i) {
    const Field holder = open[i];
    for (const Field child : holder.Peek()) {
      if (!child.WasRead() && holder.Is(Type::kObject)) unread.push_back(child);
      if (child.WasRead() && child.IsContainer()) open.push_back(child);
    }
  }
  return unread;
}

std::vector<std::string_view> Field::ValidSiblingKeys() const {
  std::vector<std::string_view> keys;
  for (const Document::Lookup& lookup : document_->lookups_) {
    if (lookup.object == Parent().ref_ && !Contains(keys, lookup.key)) keys.emplace_back(lookup.key);
  }
  return keys;
}

void Field::RejectAsUnknown() const {
  const std::vector<std::string_view> valid = ValidSiblingKeys();
  if (valid.empty()) {
    Reject("unknown key; nothing can be set here");
  } else {
    Reject("unknown key{} Valid here: {}", Suggest(key(), valid, "."), Join(valid, ", "));
  }
}

void Field::RejectUnknownKeys() const {
  if (const std::vector<Field> unread = UnreadMembers(); !unread.empty()) unread[0].RejectAsUnknown();
}

Document Field::Copy() const {
  Document copy;
  copy.Reset(document_->origin_, document_->line_);
  if (ref_ != Document::kNone) copy.AddCopy(Document::kNone, {}, *document_, ref_);
  return copy;
}

}  // namespace stowage
