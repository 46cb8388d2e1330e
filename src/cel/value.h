#pragma once

#include <compare>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "cel/budget.h"
#include "cel/semver.h"
#include "model/quantity.h"

namespace stowage::cel {

class Map;
class Value;
struct Optional;
using List = std::vector<Value>;

struct Null {};
// An error is a value, since `&&`, `||`, `all` and `exists` may drop it.
struct Failure {
  std::string message;
};

// Immutable, and cheap to copy.
class Value {
 public:
  Value() = default;
  // All are implicit, as they stand for the value.
  Value(bool flag) : held_(flag) {}
  Value(int64_t number) : held_(number) {}
  Value(uint64_t number) : held_(number) {}
  Value(double number) : held_(number) {}
  Value(Quantity quantity) : held_(quantity) {}
  Value(std::string text) : held_(std::make_shared<const std::string>(std::move(text))) {}
  Value(const char*) = delete;  // It would become a bool.
  Value(Semver version) : held_(std::make_shared<const Semver>(std::move(version))) {}
  Value(Failure failure) : held_(std::make_shared<const Failure>(std::move(failure))) {}
  Value(List items);
  Value(Optional optional);
  Value(std::shared_ptr<const Map> map) : held_(std::move(map)) {}

  // Null if it is of another type.
  template <class T>
  const T* As() const {
    if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, Quantity> || std::is_same_v<T, Null>) {
      return std::get_if<T>(&held_);
    } else {
      const auto* boxed = std::get_if<Boxed<T>>(&held_);
      return boxed ? boxed->get() : nullptr;
    }
  }
  bool failed() const { return As<Failure>() != nullptr; }
  bool Is(bool flag) const { return As<bool>() && *As<bool>() == flag; }
  // As Kubernetes' messages spell it.
  std::string_view TypeName() const;

 private:
  template <class T>
  using Boxed = std::shared_ptr<const T>;

  std::variant<Null, bool, int64_t, uint64_t, double, Quantity, Boxed<std::string>, Boxed<Semver>, Boxed<List>,
               Boxed<Map>, Boxed<Optional>, Boxed<Failure>>
      held_;
};

struct Optional {
  std::optional<Value> value;
};

// A map, or an object with fields. The caller implements it for its variable, so nothing is converted until it is read.
class Map {
 public:
  virtual ~Map() = default;
  virtual std::optional<Value> Find(const Value& key) const = 0;
  virtual List Keys() const = 0;
  // What `map[key]` gives. It may have an answer for a key that is not in the map.
  virtual std::optional<Value> Lookup(const Value& key) const { return Find(key); }
};

// A failure if a key is repeated, or is not a number, a bool or a string.
Value MakeMap(std::vector<std::pair<Value, Value>> entries);

Value NoSuchOverload();
Value OverBudget();

// Values of different types are unequal, except numbers.
bool Equal(const Value& a, const Value& b, Budget& budget);
// Nothing unless both are numbers, bools or strings.
std::optional<std::partial_ordering> Compare(const Value& a, const Value& b);
// What `string(value)` gives. Nothing for a type that has no such conversion.
std::optional<std::string> ToText(const Value& value);

}  // namespace stowage::cel
