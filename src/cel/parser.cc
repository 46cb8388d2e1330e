// Recursive descent. After the first error it sees only the end of the input, so each rule reads straight through.

#include <algorithm>
#include <array>
#include <string>

#include "base/text.h"
#include "cel/expression.h"
#include "cel/lexer.h"

namespace stowage::cel {
namespace {

// They may name a field, but no variable.
bool IsReserved(std::string_view name) {
  constexpr std::string_view kWords[] = {"as",        "break",  "const",  "continue", "else", "for",
                                         "function",  "if",     "import", "let",      "loop", "package",
                                         "namespace", "return", "var",    "void",     "while"};
  return Contains(kWords, name);
}

// A variable does not hide such a one as sets.contains.
bool IsGlobalFunction(std::string_view name) {
  const auto takes = [&](size_t arguments) { return FindFunction(name, CallStyle::kGlobal, arguments) != nullptr; };
  return name == "cel.bind" || takes(0) || takes(1) || takes(2);
}

class Parser {
  using Kind = Expression::Kind;
  using Operands = std::vector<Expression>;

 public:
  Parser(std::string_view source, std::vector<Token> tokens, std::string_view variable)
      : source_(source), tokens_(std::move(tokens)), scope_{variable} {}

  Result<Expression> Run() {
    Expression whole = Conditional();
    if (Peek().kind != Token::Kind::kEnd) Reject(Peek(), "expected an operator");
    if (error_) return Fail(*error_);
    return whole;
  }

 private:
  const Token& Peek(size_t ahead = 0) const { return tokens_[std::min(at_ + ahead, tokens_.size() - 1)]; }
  bool Take(std::string_view symbol) {
    if (Peek().text != symbol) return false;
    ++at_;
    return true;
  }
  void Expect(std::string_view symbol) {
    if (!Take(symbol)) Reject(Peek(), fmt::format("expected {}", symbol));
  }
  const Token& ExpectName() {
    if (Peek().kind == Token::Kind::kName) return tokens_[at_++];
    Reject(Peek(), "expected a name");
    return Peek();
  }
  Expression Reject(const Token& token, std::string_view problem) {
    if (!error_) error_ = ErrorAt(source_, token.text, problem);
    at_ = tokens_.size();
    return {};
  }
  Expression RejectAsTooDeep() { return Reject(Peek(), fmt::format("nested over {} deep", kMostDepth)); }

  template <class... Each>
  static Operands ListOf(Each... each) {
    Operands operands;
    (operands.push_back(std::move(each)), ...);
    return operands;
  }
  Expression Make(Kind kind, Operands operands) {
    Expression made{.kind = kind, .operands = std::move(operands), .slot = scope_.size()};
    for (const Expression& operand : made.operands) made.depth = std::max(made.depth, operand.depth + 1);
    return made.depth > kMostDepth ? RejectAsTooDeep() : std::move(made);
  }
  Expression MakeCall(const Token& token, std::string_view name, CallStyle style, Operands operands) {
    const Function* function = FindFunction(name, style, operands.size());
    if (!function) {
      return Reject(token, fmt::format("Stowage has no function {} of {}", name,
                                       Counted(operands.size() - (style == CallStyle::kMethod ? 1 : 0), "argument")));
    }
    std::optional<Pattern> pattern;
    if (const auto* text = function->takes_pattern ? operands[1].literal.As<std::string>() : nullptr) {
      Result<Pattern> compiled = Pattern::Compile(*text);
      if (!compiled) return Reject(token, compiled.error().message);
      pattern_sizes_ += compiled->size();
      if (pattern_sizes_ > kMostPatternSizes) return Reject(token, "the patterns are too large");
      pattern = std::move(*compiled);
    }
    Expression call = Make(Kind::kCall, std::move(operands));
    call.function = function;
    call.pattern = std::move(pattern);
    return call;
  }

  Expression Conditional() {
    if (nesting_ == kMostDepth) return RejectAsTooDeep();
    ++nesting_;
    Expression result = Logical(Kind::kOr);
    if (Take("?")) {
      Operands operands = ListOf(std::move(result), Logical(Kind::kOr));
      Expect(":");
      operands.push_back(Conditional());
      result = Make(Kind::kConditional, std::move(operands));
    }
    --nesting_;
    return result;
  }

  Expression Logical(Kind kind) {
    Operands operands;
    do {
      operands.push_back(kind == Kind::kOr ? Logical(Kind::kAnd) : Binary(1));
    } while (Take(kind == Kind::kOr ? "||" : "&&"));
    return operands.size() == 1 ? std::move(operands[0]) : Make(kind, std::move(operands));
  }

  // 0 for a token that is no binary operator.
  static int PrecedenceOf(const Token& token) {
    constexpr std::array<std::string_view, 7> kRelations = {"==", "!=", "<", "<=", ">", ">=", "in"};
    if (token.text == "*" || token.text == "/" || token.text == "%") return 3;
    if (token.text == "+" || token.text == "-") return 2;
    return Contains(kRelations, token.text) ? 1 : 0;
  }

  Expression Binary(int least_precedence) {
    Expression left = Unary();
    while (PrecedenceOf(Peek()) >= least_precedence) {
      const Token& symbol = tokens_[at_++];
      left =
          MakeCall(symbol, symbol.text, CallStyle::kGlobal, ListOf(std::move(left), Binary(PrecedenceOf(symbol) + 1)));
    }
    return left;
  }

  Expression Unary() {
    const size_t first = at_;
    while (Peek().text == "!" || Peek().text == "-") ++at_;
    size_t last = at_;
    Expression result = Member();
    // CEL drops a pair of one operator unread, whatever the operand's type.
    while (last - first >= 2 && tokens_[last - 1].text == tokens_[last - 2].text) last -= 2;
    while (last-- > first)
      result = MakeCall(tokens_[last], tokens_[last].text, CallStyle::kGlobal, ListOf(std::move(result)));
    return result;
  }

  Expression Member() {
    Expression target = Primary();
    while (Peek().text == "[" || Peek().text == ".") {
      const bool is_index = tokens_[at_++].text == "[";
      const Kind kind = Take("?") ? Kind::kOptionalIndex : Kind::kIndex;
      if (is_index) {
        target = Make(kind, ListOf(std::move(target), Conditional()));
        Expect("]");
      } else if (const Token& name = ExpectName(); kind == Kind::kIndex && Take("(")) {
        target = Method(name, std::move(target));
      } else {
        target = Make(kind, ListOf(std::move(target), Expression{.literal = std::string(name.text)}));
        target.names_field = true;
      }
    }
    return target;
  }

  Operands Arguments(Operands operands = {}) {
    if (Take(")")) return operands;
    do {
      operands.push_back(Conditional());
    } while (Take(","));
    Expect(")");
    return operands;
  }
  Operands ArgumentsWith(std::string_view variable, Expression first) {
    scope_.push_back(variable);
    Operands operands = Arguments(ListOf(std::move(first)));
    scope_.pop_back();
    return operands;
  }

  Expression Method(const Token& name, Expression target) {
    constexpr std::pair<std::string_view, Kind> kMacros[] = {{"all", Kind::kAll},
                                                             {"exists", Kind::kExists},
                                                             {"exists_one", Kind::kExistsOne},
                                                             {"filter", Kind::kFilter},
                                                             {"map", Kind::kTransform}};
    for (const auto& [macro, kind] : kMacros) {
      if (name.text != macro) continue;
      const std::string_view variable = ExpectName().text;
      Expect(",");
      Operands operands = ArgumentsWith(variable, std::move(target));
      if (operands.size() != 2 && (operands.size() != 3 || kind != Kind::kTransform))
        return Reject(name, fmt::format("{} takes a name and an expression", macro));
      return Make(kind, std::move(operands));
    }
    Operands operands = Arguments(ListOf(std::move(target)));
    if (name.text == "orValue" && operands.size() == 2) return Make(Kind::kOrValue, std::move(operands));
    return MakeCall(name, name.text, CallStyle::kMethod, std::move(operands));
  }

  Expression Primary() {
    if (Peek().kind == Token::Kind::kLiteral) return {.literal = tokens_[at_++].literal};
    if (Peek().kind == Token::Kind::kName) return Named(tokens_[at_++]);
    if (Take("[")) return Collection(Kind::kList, "]");
    if (Take("{")) return Collection(Kind::kMap, "}");
    if (!Take("(")) return Reject(Peek(), "expected a value");
    Expression inner = Conditional();
    Expect(")");
    return inner;
  }

  Expression Collection(Kind kind, std::string_view end) {
    Operands operands;
    if (Peek(1).text == end) Take(",");
    while (Peek().text != end) {
      operands.push_back(Conditional());
      if (kind == Kind::kMap) {
        Expect(":");
        operands.push_back(Conditional());
      }
      if (!Take(",")) break;
    }
    Expect(end);
    return Make(kind, std::move(operands));
  }

  Expression Named(const Token& name) {
    if (Take("(")) return name.text == "has" ? Has(name) : MakeCall(name, name.text, CallStyle::kGlobal, Arguments());
    if (IsReserved(name.text)) return Reject(name, fmt::format("'{}' is a reserved word", name.text));
    const bool is_called = Peek().text == "." && Peek(2).text == "(";
    const std::string qualified = is_called ? fmt::format("{}.{}", name.text, Peek(1).text) : "";
    const auto declared = std::find(scope_.rbegin(), scope_.rend(), name.text);
    if (declared != scope_.rend() && !(is_called && IsGlobalFunction(qualified)))
      return {.kind = Kind::kVariable, .slot = static_cast<size_t>(scope_.rend() - declared) - 1};
    if (!is_called)
      return Reject(name, fmt::format("undeclared reference to '{}'; the variable is '{}'", name.text, scope_[0]));
    at_ += 3;
    return qualified == "cel.bind" ? Bind(name) : MakeCall(name, qualified, CallStyle::kGlobal, Arguments());
  }

  Expression Has(const Token& name) {
    Expression field = Conditional();
    if (field.kind != Kind::kIndex || !field.names_field) return Reject(name, "has takes a field, as in has(a.b)");
    Expect(")");
    field.kind = Kind::kHas;
    return field;
  }

  Expression Bind(const Token& name) {
    const std::string_view variable = ExpectName().text;
    Expect(",");
    Expression value = Conditional();
    Expect(",");
    Operands operands = ArgumentsWith(variable, std::move(value));
    if (operands.size() != 2) return Reject(name, "cel.bind takes a name, a value and an expression");
    return Make(Kind::kBind, std::move(operands));
  }

  static constexpr size_t kMostPatternSizes = 200'000;

  std::string_view source_;
  std::vector<Token> tokens_;
  size_t at_ = 0;
  std::vector<std::string_view> scope_;  // The variables, by slot.
  size_t nesting_ = 0;
  size_t pattern_sizes_ = 0;
  std::optional<Error> error_;
};

}  // namespace

Result<Expression> Parse(std::string_view source, std::string_view variable) {
  if (source.size() > kMostSourceBytes) return Fail("the expression is longer than {} bytes", kMostSourceBytes);
  STOWAGE_ASSIGN(std::vector<Token> tokens, Tokenize(source));
  return Parser(source, std::move(tokens), variable).Run();
}

}  // namespace stowage::cel
