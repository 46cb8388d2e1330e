#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace stowage::cel {

// What is known of a value before an expression runs.
struct Type {
  // "int", "list", "Quantity" and so on. "any" and "dyn" fit everything, but only "any" may be an expression's result.
  // "?" is that of the items of an empty list, which take the type of whatever they meet.
  std::string_view name;
  std::vector<Type> parameters;

  bool IsOpen() const { return name == "any" || name == "dyn" || name == "?"; }
  std::string ToString() const;
  bool operator==(const Type&) const = default;
};

// The type that holds a value of either, or nothing if they do not fit together.
std::optional<Type> CommonType(const Type& a, const Type& b);

// Whether they are the same but for "?".
bool AreEquivalent(const Type& a, const Type& b);

// What a function gives for these arguments, with a method's target first. Nothing if it takes no such.
std::optional<Type> ResultOfCall(std::string_view function, std::span<const Type> arguments);

}  // namespace stowage::cel
