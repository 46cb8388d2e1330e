#include "cel/types.h"

#include <algorithm>
#include <map>

#include "base/text.h"

namespace stowage::cel {
namespace {

// Each function takes each list of arguments. A type is a name, or "list:T", "map:K:V" or "optional:T". One capital
// letter stands for any type, and for the same one throughout. Alone as a result, "=" is the first argument's type.
struct Overloads {
  std::string_view functions;
  std::string_view arguments;
  std::string_view result;
};

constexpr Overloads kOverloads[] = {
    {"+ - * /", "int int, uint uint, double double", "="},
    {"%", "int int, uint uint", "="},
    {"+", "string string", "string"},
    {"+", "list:T list:T", "list:T"},
    {"-", "int, double", "="},
    {"!", "bool", "bool"},
    {"== !=", "T T", "bool"},
    {"< <= > >=", "bool bool, string string, int int, int uint, int double, uint int, uint uint, uint double", "bool"},
    {"< <= > >=", "double int, double uint, double double", "bool"},
    {"in", "T list:T, K map:K:V", "bool"},
    {"?:", "bool T T", "T"},
    {"[]", "list:V int, map:K:V K", "V"},
    {"[]", "optional:list:V int, optional:map:K:V K", "optional:V"},
    {"[?]", "list:V int, map:K:V K, optional:list:V int, optional:map:K:V K", "optional:V"},

    {"int", "int, uint, double, string", "int"},
    {"uint", "int, uint, double, string", "uint"},
    {"double", "int, uint, double, string", "double"},
    {"string", "int, uint, double, string, bool", "string"},
    {"bool", "bool, string", "bool"},
    {"dyn", "T", "dyn"},
    {"size", "string, list:T, map:K:V", "int"},
    {"sets.contains sets.intersects sets.equivalent", "list:T list:T", "bool"},
    {"optional.of", "T", "optional:T"},
    {"optional.none", "", "optional:T"},
    {"hasValue", "optional:T", "bool"},
    {"value", "optional:T", "T"},
    {"orValue", "optional:T T", "T"},

    {"startsWith endsWith contains matches", "string string", "bool"},
    {"find", "string string", "string"},
    {"charAt", "string int", "string"},
    {"indexOf lastIndexOf", "string string, string string int, list:T T", "int"},
    {"substring", "string int, string int int", "string"},
    {"split", "string string, string string int", "list:string"},
    {"replace", "string string string, string string string int", "string"},
    {"trim lowerAscii upperAscii", "string", "string"},
    {"join", "list:string, list:string string", "string"},

    {"quantity", "string", "Quantity"},
    {"semver", "string, string bool", "Semver"},
    {"isQuantity", "string", "bool"},
    {"isSemver", "string, string bool", "bool"},
    {"compareTo", "Quantity Quantity, Semver Semver", "int"},
    {"isGreaterThan isLessThan", "Quantity Quantity, Semver Semver", "bool"},
    {"add sub", "Quantity Quantity, Quantity int", "Quantity"},
    {"isInteger", "Quantity", "bool"},
    {"asInteger", "Quantity", "int"},
    {"asApproximateFloat", "Quantity", "double"},
    {"major minor patch", "Semver", "int"},
};

// Takes one type off the front of `text`.
Type ReadType(std::string_view& text) {
  Type type{text.substr(0, text.find(':'))};
  text.remove_prefix(std::min(text.size(), type.name.size() + 1));
  const int parameters = type.name == "map" ? 2 : type.name == "list" || type.name == "optional" ? 1 : 0;
  for (int i = 0; i < parameters; ++i) type.parameters.push_back(ReadType(text));
  return type;
}

// What the letters of one overload stand for.
class TypeBindings {
 public:
  bool Accept(const Type& wanted, const Type& given) {
    if (wanted.name.size() == 1) {
      Type& bound = bound_.try_emplace(wanted.name, given).first->second;
      const std::optional<Type> common = CommonType(bound, given);
      if (common) bound = *common;
      return common.has_value();
    }
    if (given.IsOpen()) return true;
    if (wanted.name != given.name) return false;
    for (size_t i = 0; i < wanted.parameters.size(); ++i) {
      if (!Accept(wanted.parameters[i], given.parameters[i])) return false;
    }
    return true;
  }

  Type Fill(Type type) const {
    if (type.name.size() == 1) return bound_.contains(type.name) ? bound_.at(type.name) : Type{"?"};
    for (Type& parameter : type.parameters) parameter = Fill(parameter);
    return type;
  }

 private:
  std::map<std::string_view, Type> bound_;
};

std::optional<Type> ResultOfOverload(std::string_view wanted_text, std::string_view result,
                                     std::span<const Type> given) {
  std::vector<std::string_view> wanted =
      wanted_text.empty() ? std::vector<std::string_view>() : Split(wanted_text, " ");
  if (wanted.size() != given.size()) return std::nullopt;
  if (result == "=") result = wanted[0];
  TypeBindings bindings;
  for (size_t i = 0; i < given.size(); ++i) {
    if (!bindings.Accept(ReadType(wanted[i]), given[i])) return std::nullopt;
  }
  return bindings.Fill(ReadType(result));
}

bool MayBeNull(const Type& type) {
  constexpr std::string_view kNever[] = {"bool", "int", "uint", "double", "string", "list", "map"};
  return !Contains(kNever, type.name);
}

}  // namespace

std::string Type::ToString() const {
  std::vector<std::string> parts;
  parts.reserve(parameters.size());
  for (const Type& each : parameters) parts.push_back(each.ToString());
  return parts.empty() ? std::string(name) : fmt::format("{}({})", name, Join(parts, ", "));
}

std::optional<Type> CommonType(const Type& a, const Type& b) {
  if (a.name == "?" || b.name == "?") return a.name == "?" ? b : a;
  if (a.IsOpen() || b.IsOpen()) return b.IsOpen() ? b : a;
  if (a.name == "null" && MayBeNull(b)) return b;
  if (b.name == "null" && MayBeNull(a)) return a;
  if (a.name != b.name) return std::nullopt;
  Type common{a.name};
  for (size_t i = 0; i < a.parameters.size(); ++i) {
    std::optional<Type> parameter = CommonType(a.parameters[i], b.parameters[i]);
    if (!parameter) return std::nullopt;
    common.parameters.push_back(std::move(*parameter));
  }
  return common;
}

bool AreEquivalent(const Type& a, const Type& b) {
  return a.name == "?" || b.name == "?" ||
         (a.name == b.name && std::ranges::equal(a.parameters, b.parameters, AreEquivalent));
}

std::optional<Type> ResultOfCall(std::string_view function, std::span<const Type> arguments) {
  std::optional<Type> result;
  for (const Overloads& row : kOverloads) {
    if (row.functions.find(function) == std::string_view::npos || !Contains(Split(row.functions, " "), function))
      continue;
    for (const std::string_view wanted : Split(row.arguments, ", ")) {
      std::optional<Type> own = ResultOfOverload(wanted, row.result, arguments);
      if (own && result && own != result) return Type{"dyn"};
      if (own) result = std::move(own);
    }
  }
  return result;
}

}  // namespace stowage::cel
