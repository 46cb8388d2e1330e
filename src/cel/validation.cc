#include "cel/validation.h"

#include <algorithm>

#include "base/text.h"
#include "cel/cost_risks.h"
#include "cel/expression.h"
#include "cel/lexer.h"

namespace stowage::cel {
namespace {

// The functions and macros that some version of Kubernetes has, and Stowage lacks.
constexpr std::string_view kOtherFunctions =
    "bytes type duration timestamp getFullYear getMonth getDayOfYear getDayOfMonth getDate getDayOfWeek getHours "
    "getMinutes getSeconds getMilliseconds findAll format quote sign isSorted sum min max first last or optMap "
    "optFlatMap "
    "ofNonZeroValue unwrap unwrapOpt url isURL getScheme getHost getHostname getPort getEscapedPath getQuery ip isIP "
    "isCanonical family isUnspecified isLoopback isLinkLocalMulticast isLinkLocalUnicast isGlobalUnicast cidr isCIDR "
    "containsIP containsCIDR prefixLength masked validate existsOne transformList transformMap transformMapEntry sort "
    "sortBy reverse slice flatten distinct range includes";

// The first place where the source goes beyond the part of CEL that Stowage reads, or empty.
std::string_view FindUnsupported(std::span<const Token> tokens) {
  const std::vector<std::string_view> functions = Split(kOtherFunctions, " ");
  const auto text_at = [&](size_t at) { return at < tokens.size() ? tokens[at].text : std::string_view(); };
  for (size_t at = 0; at < tokens.size(); ++at) {
    const std::string_view text = text_at(at);
    const bool follows_value =
        at > 0 && text_at(at - 1) != "in" &&
        (tokens[at - 1].kind != Token::Kind::kSymbol || text_at(at - 1).find_first_of(")]}") == 0);
    const bool is_called = text_at(at + 1) == "(";
    const bool is_function = is_called && Contains(functions, text);
    const bool has_two_variables = is_called && (text == "all" || text == "exists" || text == "exists_one") &&
                                   text_at(at + 3) == "," && text_at(at + 5) == ",";
    const bool has_optional_item =
        text_at(at + 1) == "?" && (text == "{" || text == "," || (text == "[" && !follows_value));
    const bool is_qualified = text == "." ? !follows_value : text == "google" && text_at(at + 2) == "protobuf";
    if (is_function || has_two_variables || has_optional_item || is_qualified) return text;
  }
  return {};
}

// Whether a parser's error may come from a limit of Stowage's. Go's patterns have (?<name>...) and more Unicode classes
// than some versions of RE2, and may be larger.
bool MayBeOwnLimit(std::string_view error) {
  return error.ends_with(kNoBytesLiterals) || error.ends_with("(?<") ||
         error.find("too large") != std::string_view::npos || error.find("\\p{") != std::string_view::npos ||
         error.find("\\P{") != std::string_view::npos;
}

Type TypeOfLiteral(const Value& value) {
  return {value.As<bool>()       ? "bool"
          : value.As<int64_t>()  ? "int"
          : value.As<uint64_t>() ? "uint"
          : value.As<double>()   ? "double"
          : value.As<Null>()     ? "null"
                                 : "string"};
}

size_t CountParts(const Type& type) {
  size_t parts = 1;
  for (const Type& parameter : type.parameters) parts += CountParts(parameter);
  return parts;
}

// After an objection it goes on with "dyn", so each rule reads straight through.
class TypeChecker {
  using Kind = Expression::Kind;

 public:
  explicit TypeChecker(const Variable& variable) : variable_(variable), scope_{{kObject}} {}

  std::optional<Objection> Run(const Expression& whole) && {
    const Type result = TypeOf(whole);
    if (result.name != "bool" && result.name != "any") Reject("must evaluate to bool, not " + result.ToString());
    return refusal_ ? refusal_ : doubt_;
  }

 private:
  static constexpr std::string_view kObject = "object";

  Type Reject(std::string message) {
    if (!refusal_) refusal_ = Objection{std::move(message)};
    return {"dyn"};
  }

  Type TypeOf(const Expression& expression) {
    constexpr size_t kMostParts = 100;  // Each cel.bind could double them.
    Type type = Deduce(expression);
    if (CountParts(type) <= kMostParts) return type;
    doubt_ = Objection{"its values are nested too deeply for Stowage to check their types", false};
    return {"any"};
  }

  Type Deduce(const Expression& expression) {
    const std::vector<Expression>& operands = expression.operands;
    switch (expression.kind) {
      case Kind::kLiteral: return TypeOfLiteral(expression.literal);
      case Kind::kVariable: return scope_[expression.slot];
      case Kind::kList: return {"list", {TypeOfItems(operands, 0, 1)}};
      case Kind::kMap: return {"map", {TypeOfItems(operands, 0, 2), TypeOfItems(operands, 1, 2)}};
      case Kind::kCall: return TypeOfFunction(expression);
      case Kind::kConditional: return TypeOfCall("?:", operands);
      case Kind::kOrValue: return TypeOfCall("orValue", operands);
      case Kind::kIndex: return expression.names_field ? TypeOfField(expression) : TypeOfCall("[]", operands);
      case Kind::kOptionalIndex: return expression.names_field ? TypeOfField(expression) : TypeOfCall("[?]", operands);
      case Kind::kHas: TypeOfField(expression); return {"bool"};
      case Kind::kAnd:
      case Kind::kOr:
        for (const Expression& operand : operands) ExpectBool(TypeOf(operand));
        return {"bool"};
      case Kind::kBind: return TypeWith(TypeOf(operands[0]), operands[1]);
      case Kind::kAll:
      case Kind::kExists:
      case Kind::kExistsOne:
      case Kind::kFilter:
      case Kind::kTransform: break;
    }
    return TypeOfMacro(expression);
  }

  void ExpectBool(const Type& type) {
    if (!type.IsOpen() && type.name != "bool")
      Reject(fmt::format("expected type 'bool' but found '{}'", type.ToString()));
  }

  Type TypeWith(Type variable, const Expression& body) {
    scope_.push_back(std::move(variable));
    Type type = TypeOf(body);
    scope_.pop_back();
    return type;
  }

  // Kubernetes wants all the items of a literal to be of one type.
  Type TypeOfItems(std::span<const Expression> operands, size_t first, size_t step) {
    Type common{"?"};
    for (size_t i = first; i < operands.size(); i += step) {
      const Type own = TypeOf(operands[i]);
      const std::optional<Type> both = CommonType(common, own);
      if (!both || !AreEquivalent(common, own))
        return Reject(fmt::format("expected type '{}' but found '{}'", common.ToString(), own.ToString()));
      common = *both;
    }
    return common;
  }

  Type TypeOfCall(std::string_view function, std::span<const Expression> operands) {
    std::vector<Type> types;
    types.reserve(operands.size());
    for (const Expression& operand : operands) types.push_back(TypeOf(operand));
    if (std::optional<Type> result = ResultOfCall(function, types)) return std::move(*result);
    return Reject(
        fmt::format("found no matching overload for '{}' applied to {}", function, Type{"", types}.ToString()));
  }

  Type TypeOfFunction(const Expression& call) {
    constexpr std::string_view kConversions[] = {"int", "uint", "double", "bool"};
    const std::string_view name = call.function->name;
    Type type = TypeOfCall(name, call.operands);
    // The server converts a literal at once.
    if (Contains(kConversions, name) && call.operands[0].kind == Kind::kLiteral) {
      Budget budget;
      if (const Value value = Apply({*call.function, {&call.operands[0].literal, 1}, budget}); value.failed())
        Reject(value.As<Failure>()->message);
    }
    return type;
  }

  Type TypeOfField(const Expression& selection) {
    const Type whole = TypeOf(selection.operands[0]);
    const Type& holder = whole.name == "optional" ? whole.parameters[0] : whole;
    const std::string& name = *selection.operands[1].literal.As<std::string>();
    Type field{"dyn"};
    if (holder.name == kObject) {
      const auto declared = std::ranges::find(variable_.fields, name, &std::pair<std::string_view, Type>::first);
      field = declared == variable_.fields.end() ? Reject(fmt::format("undefined field '{}'", name)) : declared->second;
    } else if (holder.name == "map") {
      field = holder.parameters[1];
    } else if (!holder.IsOpen()) {
      Reject(fmt::format("type '{}' has no fields, and so no '{}'", holder.ToString(), name));
    }
    return whole.name == "optional" || selection.kind == Kind::kOptionalIndex ? Type{"optional", {field}} : field;
  }

  Type TypeOfMacro(const Expression& macro) {
    const Type range = TypeOf(macro.operands[0]);
    Type item{"dyn"};
    if (range.name == "list" || range.name == "map") {
      item = range.parameters[0];
    } else if (!range.IsOpen() || range.name == "any") {
      Reject(fmt::format("a value of type '{}' cannot be the range of a macro", range.ToString()));
    }
    if (macro.operands.size() == 3) ExpectBool(TypeWith(item, macro.operands[1]));
    const Type last = TypeWith(item, macro.operands.back());
    if (macro.kind == Kind::kTransform) return {"list", {last}};
    ExpectBool(last);
    return macro.kind == Kind::kFilter ? Type{"list", {item}} : Type{"bool"};
  }

  const Variable& variable_;
  std::vector<Type> scope_;  // By slot.
  std::optional<Objection> refusal_;
  std::optional<Objection> doubt_;
};

}  // namespace

std::optional<Objection> Validate(std::string_view source, const Variable& variable) {
  const Result<Expression> expression = Parse(source, variable.name);
  if (expression) {
    if (std::optional<Objection> objection = TypeChecker(variable).Run(*expression)) return objection;
    const std::optional<std::string> risk = FindCostRisk(*expression);
    if (!risk) return std::nullopt;
    return Objection{"the API server may find it too costly, as it uses " + *risk, false};
  }
  if (source.size() <= kMostSourceBytes) {
    const Result<std::vector<Token>> tokens = Tokenize(source);
    if (const std::string_view place = tokens ? FindUnsupported(*tokens) : ""; !place.empty())
      return Objection{ErrorAt(source, place, fmt::format("Stowage lacks this part of CEL, at '{}'", place)).message,
                       false};
  }
  return Objection{expression.error().message, !MayBeOwnLimit(expression.error().message)};
}

}  // namespace stowage::cel
