#include <cmath>
#include <utility>

#include "cel/expression.h"

namespace stowage::cel {
namespace {

std::optional<Value> ItemAt(const List& list, const Value& index) {
  const std::optional<Value> whole = ToWholeNumber(index);
  const int64_t* position = whole ? whole->As<int64_t>() : nullptr;
  if (!position) return NoSuchOverload();
  if (*position < 0 || *position >= std::ssize(list)) return std::nullopt;
  return list[static_cast<size_t>(*position)];
}

// Nothing where there is no such key or position.
std::optional<Value> Element(const Value& container, const Value& key, Budget& budget) {
  if (key.As<std::string>() && !budget.SpendOnText(key.As<std::string>()->size() / 4)) return OverBudget();
  if (const auto* map = container.As<Map>()) return map->Lookup(key);
  if (const auto* list = container.As<List>()) return ItemAt(*list, key);
  return NoSuchOverload();
}

Value Select(Expression::Kind kind, const Value& target, const Value& key, Budget& budget) {
  // Selecting from an optional gives an optional.
  const auto* optional = target.As<Optional>();
  std::optional<Value> found;
  if (!optional || optional->value) found = Element(optional ? *optional->value : target, key, budget);
  if (found && found->failed()) return *found;
  if (kind == Expression::Kind::kHas) return found.has_value();
  if (optional || kind == Expression::Kind::kOptionalIndex) return Optional{found};
  if (found) return *found;
  return Failure{fmt::format("{}: {:.200}", target.As<List>() ? "index out of bounds" : "no such key",
                             ToText(key).value_or(std::string(key.TypeName())))};
}

Value AsCondition(Value value) { return value.As<bool>() || value.failed() ? std::move(value) : NoSuchOverload(); }

// Folds the operands of `&&` or `||`. One that settles the answer outweighs an error on either side.
class LogicalFold {
 public:
  explicit LogicalFold(bool settling) : settling_(settling), result_(!settling) {}

  // Whether the answer is settled.
  bool Add(Value operand) {
    if (operand.Is(settling_) || !result_.failed()) result_ = AsCondition(std::move(operand));
    return result_.Is(settling_);
  }
  const Value& result() const { return result_; }

 private:
  bool settling_;
  Value result_;
};

class Evaluator {
  using Kind = Expression::Kind;

 public:
  Evaluator(Value variable, Budget& budget) : budget_(budget), root_{.value = std::move(variable)} {}

  Value Run(const Expression& expression) { return Eval(expression, root_); }

 private:
  // A variable, and through `outer` those around it. The value of a cel.bind is computed when it is first read.
  struct Scope {
    Scope* outer = nullptr;
    size_t slot = 0;
    Value value;
    const Expression* pending = nullptr;
  };

  Value Eval(const Expression& node, Scope& scope) {
    // A variable that is computed late stacks its own depth on that of its reader.
    if (depth_ == 2 * kMostDepth) return Failure{"the expression is nested too deep"};
    if (!budget_.Step()) return OverBudget();
    ++depth_;
    Value value = Dispatch(node, scope);
    --depth_;
    return value;
  }

  Value Dispatch(const Expression& node, Scope& scope) {
    switch (node.kind) {
      case Kind::kLiteral: return node.literal;
      case Kind::kVariable: return Read(node.slot, scope);
      case Kind::kAnd:
      case Kind::kOr: return Logical(node, scope);
      case Kind::kConditional: return Choose(node, scope);
      case Kind::kOrValue: return OrValue(node, scope);
      case Kind::kBind: {
        Scope inner{.outer = &scope, .slot = node.slot, .pending = &node.operands.front()};
        return Eval(node.operands[1], inner);
      }
      case Kind::kAll:
      case Kind::kExists:
      case Kind::kExistsOne:
      case Kind::kFilter:
      case Kind::kTransform: return Comprehension(node, scope);
      default: return Strict(node, scope);
    }
  }

  Value Read(size_t slot, Scope& scope) {
    budget_.Spend(1);
    Scope* home = &scope;
    while (home->slot != slot) home = home->outer;
    if (home->pending) home->value = Eval(*std::exchange(home->pending, nullptr), *home->outer);
    return home->value;
  }

  Value Logical(const Expression& node, Scope& scope) {
    LogicalFold fold(node.kind == Kind::kOr);
    for (const Expression& operand : node.operands) {
      if (fold.Add(Eval(operand, scope)) || budget_.is_spent()) break;
    }
    return fold.result();
  }

  Value Choose(const Expression& node, Scope& scope) {
    Value condition = AsCondition(Eval(node.operands[0], scope));
    return condition.failed() ? condition : Eval(node.operands[condition.Is(true) ? 1 : 2], scope);
  }

  Value OrValue(const Expression& node, Scope& scope) {
    Value target = Eval(node.operands[0], scope);
    const auto* optional = target.As<Optional>();
    if (!optional) return target.failed() ? target : NoSuchOverload();
    return optional->value ? *optional->value : Eval(node.operands[1], scope);
  }

  // The kinds that need all their operands, and fail with the first that does.
  Value Strict(const Expression& node, Scope& scope) {
    List values;
    values.reserve(node.operands.size());
    for (const Expression& operand : node.operands) {
      values.push_back(Eval(operand, scope));
      if (values.back().failed()) return values.back();
    }
    if (!budget_.Spend(1)) return OverBudget();
    if (node.kind == Kind::kList) return values;
    if (node.kind == Kind::kMap) return PairUp(values);
    if (node.kind != Kind::kCall) return Select(node.kind, values[0], values[1], budget_);
    return Apply({*node.function, values, budget_, node.pattern ? &*node.pattern : nullptr});
  }

  Value PairUp(const List& values) {
    std::vector<std::pair<Value, Value>> entries;
    for (size_t i = 0; i < values.size(); i += 2) {
      const auto* text = values[i].As<std::string>();
      if (!budget_.Step(4 + (text ? text->size() : 0))) return OverBudget();
      entries.emplace_back(values[i], values[i + 1]);
    }
    return MakeMap(std::move(entries));
  }

  Value Comprehension(const Expression& node, Scope& scope) {
    Value range = Eval(node.operands[0], scope);
    if (const auto* map = range.As<Map>()) {
      range = map->Keys();
      budget_.Step(range.As<List>()->size());
    }
    if (!range.As<List>()) return range.failed() ? range : NoSuchOverload();
    Scope inner{.outer = &scope, .slot = node.slot};
    const bool is_logical = node.kind == Kind::kAll || node.kind == Kind::kExists;
    return is_logical ? Quantify(node, *range.As<List>(), inner) : Collect(node, *range.As<List>(), inner);
  }

  Value Quantify(const Expression& node, const List& items, Scope& inner) {
    LogicalFold fold(node.kind == Kind::kExists);
    for (const Value& item : items) {
      inner.value = item;
      if (!budget_.Spend(2) || fold.Add(Eval(node.operands[1], inner))) break;
    }
    return fold.result();
  }

  Value Collect(const Expression& node, const List& items, Scope& inner) {
    const bool transforms = node.kind == Kind::kTransform;
    const bool has_condition = !transforms || node.operands.size() == 3;
    List kept;
    for (const Value& item : items) {
      if (!budget_.Spend(1)) return OverBudget();
      inner.value = item;
      Value condition = has_condition ? AsCondition(Eval(node.operands[1], inner)) : Value(true);
      if (condition.failed()) return condition;
      if (condition.Is(false)) continue;
      kept.push_back(transforms ? Eval(node.operands.back(), inner) : item);
      if (kept.back().failed()) return kept.back();
    }
    return node.kind == Kind::kExistsOne ? Value(kept.size() == 1) : Value(std::move(kept));
  }

  Budget& budget_;
  Scope root_;
  size_t depth_ = 0;
};

}  // namespace

Value Evaluate(const Expression& expression, Value variable, Budget& budget) {
  Value result = Evaluator(std::move(variable), budget).Run(expression);
  return budget.is_spent() ? OverBudget() : result;
}

}  // namespace stowage::cel
