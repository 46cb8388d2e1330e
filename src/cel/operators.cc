#include <algorithm>
#include <limits>
#include <string>

#include "cel/functions.h"

namespace stowage::cel {
namespace {

template <class Whole>
Value WholeArithmetic(char symbol, Whole a, Whole b) {
  Whole result = 0;
  bool overflows = false;
  if (symbol == '+') overflows = __builtin_add_overflow(a, b, &result);
  if (symbol == '-') overflows = __builtin_sub_overflow(a, b, &result);
  if (symbol == '*') overflows = __builtin_mul_overflow(a, b, &result);
  if (symbol == '/' || symbol == '%') {
    if (b == 0) return Failure{symbol == '/' ? "division by zero" : "modulus by zero"};
    overflows = __int128_t{a} / b > std::numeric_limits<Whole>::max();
    if (!overflows) result = symbol == '/' ? a / b : a % b;
  }
  if (overflows) return Failure{std::is_signed_v<Whole> ? "integer overflow" : "unsigned integer overflow"};
  return result;
}

Value Arithmetic(const Call& call) {
  const char symbol = call.function.name[0];
  if (call.Get<int64_t>(0) && call.Get<int64_t>(1))
    return WholeArithmetic(symbol, *call.Get<int64_t>(0), *call.Get<int64_t>(1));
  if (call.Get<uint64_t>(0) && call.Get<uint64_t>(1))
    return WholeArithmetic(symbol, *call.Get<uint64_t>(0), *call.Get<uint64_t>(1));
  if (!call.Get<double>(0) || !call.Get<double>(1)) return NoSuchOverload();
  const double a = *call.Get<double>(0);
  const double b = *call.Get<double>(1);
  switch (symbol) {
    case '+': return a + b;
    case '-': return a - b;
    case '*': return a * b;
    case '/': return a / b;
    default: return NoSuchOverload();
  }
}

Value Plus(const Call& call) {
  if (call.Get<std::string>(0) && call.Get<std::string>(1))
    return *call.Get<std::string>(0) + *call.Get<std::string>(1);
  const List* first = call.Get<List>(0);
  const List* second = call.Get<List>(1);
  if (!first || !second) return Arithmetic(call);
  if (!call.budget.Spend(first->size() + second->size())) return OverBudget();
  List joined = *first;
  joined.insert(joined.end(), second->begin(), second->end());
  return joined;
}

Value Negate(const Call& call) {
  if (const auto* number = call.Get<int64_t>(0)) return WholeArithmetic<int64_t>('-', 0, *number);
  return call.Get<double>(0) ? Value(-*call.Get<double>(0)) : NoSuchOverload();
}

Value Not(const Call& call) { return call.Get<bool>(0) ? Value(!*call.Get<bool>(0)) : NoSuchOverload(); }

Value Equality(const Call& call) {
  return Equal(call.arguments[0], call.arguments[1], call.budget) == (call.function.name == "==");
}

Value Ordering(const Call& call) {
  const std::optional<std::partial_ordering> order = Compare(call.arguments[0], call.arguments[1]);
  if (!order) return NoSuchOverload();
  if (*order == std::partial_ordering::unordered) return Failure{"NaN values cannot be ordered"};
  const std::string_view symbol = call.function.name;
  return std::is_eq(*order) ? symbol.ends_with('=') : std::is_lt(*order) == symbol.starts_with('<');
}

Value In(const Call& call) {
  const Value& item = call.arguments[0];
  if (const auto* map = call.Get<Map>(1)) return map->Find(item).has_value();
  if (!call.Get<List>(1)) return NoSuchOverload();
  return std::ranges::any_of(*call.Get<List>(1), [&](const Value& each) { return Equal(item, each, call.budget); });
}

constexpr Function kOperators[] = {
    {"+", CallStyle::kGlobal, 2, 2, Plus},       {"-", CallStyle::kGlobal, 2, 2, Arithmetic},
    {"*", CallStyle::kGlobal, 2, 2, Arithmetic}, {"/", CallStyle::kGlobal, 2, 2, Arithmetic},
    {"%", CallStyle::kGlobal, 2, 2, Arithmetic}, {"-", CallStyle::kGlobal, 1, 1, Negate},
    {"!", CallStyle::kGlobal, 1, 1, Not},        {"in", CallStyle::kGlobal, 2, 2, In},
    {"==", CallStyle::kGlobal, 2, 2, Equality},  {"!=", CallStyle::kGlobal, 2, 2, Equality},
    {"<", CallStyle::kGlobal, 2, 2, Ordering},   {"<=", CallStyle::kGlobal, 2, 2, Ordering},
    {">", CallStyle::kGlobal, 2, 2, Ordering},   {">=", CallStyle::kGlobal, 2, 2, Ordering},
};

}  // namespace

std::span<const Function> Operators() { return kOperators; }

}  // namespace stowage::cel
