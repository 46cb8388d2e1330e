// Conversions, and the functions of collections and optionals.

#include "cel/functions.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <string>

#include "base/text.h"

namespace stowage::cel {
namespace {

Value CannotConvert(const Call& call) {
  return Failure{
      fmt::format("type conversion error from '{}' to '{}'", call.arguments[0].TypeName(), call.function.name)};
}

template <class Number>
Value ParseAs(const Call& call, std::string_view text) {
  if (std::is_signed_v<Number> && text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() ? Value(number) : CannotConvert(call);
}

template <class Whole>
Value ToWhole(const Call& call) {
  if (const auto* text = call.Get<std::string>(0)) return ParseAs<Whole>(call, *text);
  __int128_t whole = 0;
  if (const auto* real = call.Get<double>(0)) {
    if (!(std::abs(*real) < 0x1p65)) return Failure{"integer overflow"};
    whole = static_cast<__int128_t>(*real);
  } else if (call.Get<int64_t>(0)) {
    whole = *call.Get<int64_t>(0);
  } else if (call.Get<uint64_t>(0)) {
    whole = *call.Get<uint64_t>(0);
  } else {
    return NoSuchOverload();
  }
  if (whole < std::numeric_limits<Whole>::min() || whole > std::numeric_limits<Whole>::max())
    return Failure{"integer overflow"};
  return static_cast<Whole>(whole);
}

Value ToDouble(const Call& call) {
  if (const auto* text = call.Get<std::string>(0)) return ParseAs<double>(call, *text);
  if (const auto* number = call.Get<int64_t>(0)) return static_cast<double>(*number);
  if (const auto* number = call.Get<uint64_t>(0)) return static_cast<double>(*number);
  return call.Get<double>(0) ? call.arguments[0] : NoSuchOverload();
}

Value ToBool(const Call& call) {
  constexpr std::string_view kTrue[] = {"1", "t", "T", "true", "TRUE", "True"};
  constexpr std::string_view kFalse[] = {"0", "f", "F", "false", "FALSE", "False"};
  const auto* text = call.Get<std::string>(0);
  if (!text) return call.Get<bool>(0) ? call.arguments[0] : NoSuchOverload();
  return Contains(kTrue, *text) || Contains(kFalse, *text) ? Value(Contains(kTrue, *text)) : CannotConvert(call);
}

Value ToString(const Call& call) {
  std::optional<std::string> text = ToText(call.arguments[0]);
  return text ? Value(std::move(*text)) : NoSuchOverload();
}

Value Size(const Call& call) {
  if (const auto* text = call.Get<std::string>(0)) return static_cast<int64_t>(CountCodePoints(*text));
  if (const auto* list = call.Get<List>(0)) return int64_t{std::ssize(*list)};
  if (!call.Get<Map>(0)) return NoSuchOverload();
  const size_t size = call.Get<Map>(0)->Keys().size();
  call.budget.Step(size);
  return static_cast<int64_t>(size);
}

Value CompareSets(const Call& call) {
  const List* a = call.Get<List>(0);
  const List* b = call.Get<List>(1);
  if (!a || !b) return NoSuchOverload();
  if (!call.budget.Step(a->size() * b->size() + a->size() + b->size())) return OverBudget();
  const auto is_in = [&](const List* set) {
    return [&call, set](const Value& item) {
      return std::ranges::any_of(*set, [&](const Value& other) { return Equal(item, other, call.budget); });
    };
  };
  if (call.function.name == "sets.intersects") return std::ranges::any_of(*b, is_in(a));
  return std::ranges::all_of(*b, is_in(a)) &&
         (call.function.name == "sets.contains" || std::ranges::all_of(*a, is_in(b)));
}

Value HasValue(const Call& call) {
  return call.Get<Optional>(0) ? Value(call.Get<Optional>(0)->value.has_value()) : NoSuchOverload();
}

Value ValueOfOptional(const Call& call) {
  if (!call.Get<Optional>(0)) return NoSuchOverload();
  return call.Get<Optional>(0)->value.value_or(Failure{"optional.none() dereference"});
}

constexpr Function kGeneralFunctions[] = {
    {"int", CallStyle::kGlobal, 1, 1, ToWhole<int64_t>},
    {"uint", CallStyle::kGlobal, 1, 1, ToWhole<uint64_t>},
    {"double", CallStyle::kGlobal, 1, 1, ToDouble},
    {"bool", CallStyle::kGlobal, 1, 1, ToBool},
    {"string", CallStyle::kGlobal, 1, 1, ToString},
    {"dyn", CallStyle::kGlobal, 1, 1, [](const Call& call) { return call.arguments[0]; }},
    {"size", CallStyle::kEither, 1, 1, Size},
    {"sets.contains", CallStyle::kGlobal, 2, 2, CompareSets},
    {"sets.intersects", CallStyle::kGlobal, 2, 2, CompareSets},
    {"sets.equivalent", CallStyle::kGlobal, 2, 2, CompareSets},
    {"hasValue", CallStyle::kMethod, 1, 1, HasValue},
    {"value", CallStyle::kMethod, 1, 1, ValueOfOptional},
    {"optional.of", CallStyle::kGlobal, 1, 1, [](const Call& call) { return Value(Optional{call.arguments[0]}); }},
    {"optional.none", CallStyle::kGlobal, 0, 0, [](const Call& /*call*/) { return Value(Optional{}); }},
};

}  // namespace

std::span<const Function> GeneralFunctions() { return kGeneralFunctions; }

const Function* FindFunction(std::string_view name, CallStyle style, size_t arguments) {
  for (const auto table : {Operators(), GeneralFunctions(), StringFunctions(), KubernetesFunctions()}) {
    for (const Function& each : table) {
      if (each.name == name && (each.style == style || each.style == CallStyle::kEither) &&
          arguments >= each.fewest_arguments && arguments <= each.most_arguments)
        return &each;
    }
  }
  return nullptr;
}

Value Apply(const Call& call) {
  for (const Value& argument : call.arguments) {
    if (const auto* text = argument.As<std::string>(); text && !call.budget.SpendOnText(text->size()))
      return OverBudget();
  }
  return call.function.apply(call);
}

std::optional<Value> ToWholeNumber(const Value& value) {
  if (value.As<int64_t>()) return value;
  if (const auto* number = value.As<uint64_t>(); number && *number <= INT64_MAX) return static_cast<int64_t>(*number);
  if (const auto* real = value.As<double>(); real && std::abs(*real) < 0x1p63 && std::trunc(*real) == *real)
    return static_cast<int64_t>(*real);
  return std::nullopt;
}

}  // namespace stowage::cel
