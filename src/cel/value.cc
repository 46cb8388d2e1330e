#include "cel/value.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

namespace stowage::cel {
namespace {

std::optional<__int128_t> WholeNumber(const Value& value) {
  if (const auto* number = value.As<int64_t>()) return *number;
  if (const auto* number = value.As<uint64_t>()) return *number;
  return std::nullopt;
}

std::optional<double> AnyNumber(const Value& value) {
  if (const auto whole = WholeNumber(value)) return static_cast<double>(*whole);
  return value.As<double>() ? std::optional(*value.As<double>()) : std::nullopt;
}

class LiteralMap final : public Map {
 public:
  bool Add(Value key, Value value) { return entries_.emplace(std::move(key), std::move(value)).second; }

  std::optional<Value> Find(const Value& key) const override {
    const auto found = entries_.find(key);
    // The order takes a key that it cannot compare for an equal.
    if (found == entries_.end() || Compare(found->first, key) != std::partial_ordering::equivalent) return std::nullopt;
    return found->second;
  }
  List Keys() const override {
    List keys;
    for (const auto& [key, value] : entries_) keys.push_back(key);
    return keys;
  }

 private:
  struct KeyOrder {
    static int Rank(const Value& key) { return key.As<std::string>() ? 2 : key.As<bool>() ? 1 : 0; }
    bool operator()(const Value& a, const Value& b) const {
      return Rank(a) == Rank(b) ? Compare(a, b) == std::partial_ordering::less : Rank(a) < Rank(b);
    }
  };

  std::map<Value, Value, KeyOrder> entries_;
};

bool EqualMaps(const Map& a, const Map& b, Budget& budget) {
  const List keys = a.Keys();
  const size_t other_size = b.Keys().size();
  if (!budget.Step(keys.size() + other_size) || keys.size() != other_size) return false;
  return std::ranges::all_of(keys, [&](const Value& key) {
    if (key.As<std::string>() && !budget.SpendOnText(key.As<std::string>()->size())) return false;
    const std::optional<Value> other = b.Find(key);
    return other && Equal(a.Find(key).value_or(Value()), *other, budget);
  });
}

}  // namespace

Value::Value(List items) : held_(std::make_shared<const List>(std::move(items))) {}

Value::Value(Optional optional) : held_(std::make_shared<const Optional>(std::move(optional))) {}

std::string_view Value::TypeName() const {
  constexpr std::array kNames = {
      "null_type",         "bool", "int", "uint",          "double", "kubernetes.Quantity", "string",
      "kubernetes.Semver", "list", "map", "optional_type", "error"};
  return kNames.at(held_.index());
}

Value MakeMap(std::vector<std::pair<Value, Value>> entries) {
  const auto map = std::make_shared<LiteralMap>();
  for (auto& [key, value] : entries) {
    if (!WholeNumber(key) && !key.As<bool>() && !key.As<std::string>()) return Failure{"unsupported key type"};
    if (!map->Add(std::move(key), std::move(value))) return Failure{"repeated key in map"};
  }
  return {map};
}

Value NoSuchOverload() { return Failure{"no such overload"}; }

Value OverBudget() { return Failure{"operation cancelled: actual cost limit exceeded"}; }

bool Equal(const Value& a, const Value& b, Budget& budget) {
  if (!budget.Step(2)) return false;
  if (a.As<std::string>() && b.As<std::string>()) {
    const std::string& text = *a.As<std::string>();
    return text.size() == b.As<std::string>()->size() && budget.SpendOnText(text.size()) &&
           text == *b.As<std::string>();
  }
  if (const auto order = Compare(a, b)) return std::is_eq(*order);
  if (a.TypeName() != b.TypeName()) return false;
  if (const auto* quantity = a.As<Quantity>()) return *quantity == *b.As<Quantity>();
  if (const auto* version = a.As<Semver>())
    return budget.SpendOnText(version->prerelease.size()) && *version == *b.As<Semver>();
  if (const auto* map = a.As<Map>()) return EqualMaps(*map, *b.As<Map>(), budget);
  if (const auto* list = a.As<List>())
    return std::ranges::equal(*list, *b.As<List>(),
                              [&](const Value& x, const Value& y) { return Equal(x, y, budget); });
  if (const auto* optional = a.As<Optional>()) {
    const std::optional<Value>& other = b.As<Optional>()->value;
    return optional->value && other ? Equal(*optional->value, *other, budget) : !optional->value && !other;
  }
  return a.As<Null>() != nullptr;
}

std::optional<std::partial_ordering> Compare(const Value& a, const Value& b) {
  if (WholeNumber(a) && WholeNumber(b)) return *WholeNumber(a) <=> *WholeNumber(b);
  if (AnyNumber(a) && AnyNumber(b)) return *AnyNumber(a) <=> *AnyNumber(b);
  if (a.As<bool>() && b.As<bool>()) return *a.As<bool>() <=> *b.As<bool>();
  if (a.As<std::string>() && b.As<std::string>()) return *a.As<std::string>() <=> *b.As<std::string>();
  return std::nullopt;
}

std::optional<std::string> ToText(const Value& value) {
  if (const auto* text = value.As<std::string>()) return *text;
  if (const auto* flag = value.As<bool>()) return fmt::to_string(*flag);
  if (const auto* number = value.As<double>()) return fmt::to_string(*number);
  if (const auto whole = WholeNumber(value)) return fmt::to_string(*whole);
  return std::nullopt;
}

}  // namespace stowage::cel
