#include "cel/cost_risks.h"

#include <algorithm>
#include <vector>

#include "base/text.h"

namespace stowage::cel {
namespace {

class CostRisks {
  using Kind = Expression::Kind;

 public:
  std::optional<std::string> Find(const Expression& whole) && {
    IsUnsized(whole);
    return std::move(risk_);
  }

 private:
  void NoteUnsized(std::string_view user) {
    if (!risk_)
      risk_ = fmt::format("{} on a value of unknown length, as string, charAt, split, orValue and attributes.a.b give",
                          user);
  }

  // The server bounds the number of the pieces, but not their length.
  static bool IsSplit(const Expression& list) { return list.kind == Kind::kCall && list.function->name == "split"; }

  // Whether the server knows no bound on the length of its value, and so takes it to be endless.
  bool IsUnsized(const Expression& expression) {
    if (expression.kind == Kind::kVariable) return scope_[expression.slot];
    if (expression.kind >= Kind::kBind) return IsUnsizedInScope(expression);
    std::vector<bool> unsized;
    unsized.reserve(expression.operands.size());
    for (const Expression& operand : expression.operands) unsized.push_back(IsUnsized(operand));
    if (expression.kind == Kind::kCall) return IsResultUnsized(expression.function->name, unsized);
    if (expression.kind == Kind::kIndex && IsSplit(expression.operands[0])) return true;
    // It knows the length in attributes['a'].b, but not in attributes.a.b.
    if (expression.names_field && expression.operands[0].names_field) return true;
    return expression.kind == Kind::kOrValue || expression.kind == Kind::kOptionalIndex || Contains(unsized, true);
  }

  bool IsResultUnsized(std::string_view function, const std::vector<bool>& arguments) {
    constexpr std::string_view kSources[] = {"string", "charAt", "value", "optional.of", "optional.none"};
    constexpr std::string_view kComparisons[] = {"==", "!=", "<", "<=", ">", ">="};
    constexpr std::string_view kByLastArgument[] = {"startsWith", "endsWith", "in"};
    constexpr std::string_view kConstant[] = {"size",
                                              "int",
                                              "uint",
                                              "double",
                                              "bool",
                                              "hasValue",
                                              "!",
                                              "-",
                                              "*",
                                              "/",
                                              "%",
                                              "compareTo",
                                              "isGreaterThan",
                                              "isLessThan",
                                              "add",
                                              "sub",
                                              "isInteger",
                                              "asInteger",
                                              "asApproximateFloat",
                                              "major",
                                              "minor",
                                              "patch"};
    if (function == "join") risk_ = "join";
    if (Contains(kSources, function)) return true;
    if (Contains(kConstant, function)) return false;
    if (function == "dyn") return arguments[0];
    const bool is_risky = Contains(kComparisons, function)      ? arguments[0] && arguments[1]
                          : Contains(kByLastArgument, function) ? arguments[1]
                                                                : Contains(arguments, true);
    if (is_risky) NoteUnsized(function);
    return false;
  }

  // For cel.bind and the macros.
  bool IsUnsizedInScope(const Expression& expression) {
    constexpr size_t kMostCheapLoops = 2;
    const bool is_loop = expression.kind != Kind::kBind;
    scope_.push_back(IsUnsized(expression.operands[0]));
    if (is_loop && scope_.back()) NoteUnsized("a macro");
    if (is_loop && IsSplit(expression.operands[0])) scope_.back() = true;
    if (is_loop && ++loops_ > kMostCheapLoops) risk_ = "so many macros within each other";
    bool is_unsized = false;
    for (const Expression& body : std::span(expression.operands).subspan(1)) is_unsized = IsUnsized(body);
    loops_ -= is_loop ? 1 : 0;
    scope_.pop_back();
    return is_unsized && (!is_loop || expression.kind == Kind::kTransform);
  }

  std::vector<bool> scope_ = {false};  // By slot.
  size_t loops_ = 0;
  std::optional<std::string> risk_;
};

}  // namespace

std::optional<std::string> FindCostRisk(const Expression& expression) { return CostRisks().Find(expression); }

}  // namespace stowage::cel
