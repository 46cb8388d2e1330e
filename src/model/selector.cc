#include "model/selector.h"

#include <algorithm>
#include <cctype>

#include "base/text.h"

namespace stowage {
namespace {

using Operator = Requirement::Operator;

std::string_view TakeWord(std::string_view& text) {
  text = Trim(text);
  const auto in_word = [](unsigned char c) { return std::isalnum(c) || c == '-' || c == '_' || c == '.' || c == '/'; };
  const std::string_view word(text.begin(), std::ranges::find_if_not(text, in_word));
  text.remove_prefix(word.size());
  return word;
}

bool TakeSymbol(std::string_view& text, std::string_view symbol) {
  text = Trim(text);
  if (!text.starts_with(symbol)) return false;
  text.remove_prefix(symbol.size());
  return true;
}

std::optional<Requirement> TakeRequirement(std::string_view& text) {
  const bool negated = TakeSymbol(text, "!");
  Requirement requirement{.key = std::string(TakeWord(text))};
  if (requirement.key.empty()) return std::nullopt;
  if (negated || Trim(text).empty() || Trim(text).starts_with(',')) {
    requirement.op = negated ? Operator::kDoesNotExist : Operator::kExists;
    return requirement;
  }
  constexpr std::pair<std::string_view, Operator> kSymbols[] = {{"==", Operator::kIn},
                                                                {"=", Operator::kIn},
                                                                {"!=", Operator::kNotIn},
                                                                {">", Operator::kGt},
                                                                {"<", Operator::kLt}};
  for (const auto& [symbol, op] : kSymbols) {
    if (!TakeSymbol(text, symbol)) continue;
    requirement.op = op;
    requirement.values.emplace_back(TakeWord(text));
    if ((op == Operator::kGt || op == Operator::kLt) && !ParseInteger(requirement.values[0])) return std::nullopt;
    return requirement;
  }
  const std::string_view word = TakeWord(text);
  if ((word != "in" && word != "notin") || !TakeSymbol(text, "(")) return std::nullopt;
  requirement.op = word == "in" ? Operator::kIn : Operator::kNotIn;
  do {
    requirement.values.emplace_back(TakeWord(text));
  } while (TakeSymbol(text, ","));
  if (!TakeSymbol(text, ")")) return std::nullopt;
  return requirement;
}

bool AllAccept(const std::vector<Requirement>& requirements, const Labels& labels) {
  return std::ranges::all_of(requirements,
                             [&](const Requirement& each) { return each.Accepts(labels.Find(each.key)); });
}

std::string Describe(const std::vector<Requirement>& requirements) {
  std::vector<std::string> parts;
  parts.reserve(requirements.size());
  for (const Requirement& requirement : requirements) parts.push_back(requirement.ToString());
  return Join(parts, ",");
}

}  // namespace

bool Requirement::Accepts(const std::string* value) const {
  switch (op) {
    case Operator::kIn: return value && Contains(values, *value);
    case Operator::kNotIn: return !value || !Contains(values, *value);
    case Operator::kExists: return value != nullptr;
    case Operator::kDoesNotExist: return value == nullptr;
    case Operator::kGt:
    case Operator::kLt: break;
  }
  if (!value || values.size() != 1) return false;
  const std::optional<int64_t> actual = ParseInteger(*value);
  const std::optional<int64_t> bound = ParseInteger(values[0]);
  return actual && bound && (op == Operator::kGt ? *actual > *bound : *actual < *bound);
}

std::string Requirement::ToString() const {
  const std::string list = Join(values, ",");
  switch (op) {
    case Operator::kIn: return values.size() == 1 ? key + "=" + list : fmt::format("{} in ({})", key, list);
    case Operator::kNotIn: return values.size() == 1 ? key + "!=" + list : fmt::format("{} notin ({})", key, list);
    case Operator::kExists: return key;
    case Operator::kDoesNotExist: return "!" + key;
    case Operator::kGt: return key + ">" + list;
    case Operator::kLt: break;
  }
  return key + "<" + list;
}

Selector Selector::Of(const Labels& labels) {
  Selector selector;
  for (const Label& label : labels) selector.requirements.push_back({.key = label.key, .values = {label.value}});
  return selector;
}

Result<Selector> Selector::Parse(std::string_view text) {
  Selector selector;
  std::string_view rest = Trim(text);
  if (rest.empty()) return selector;
  while (std::optional<Requirement> requirement = TakeRequirement(rest)) {
    selector.requirements.push_back(std::move(*requirement));
    if (Trim(rest).empty()) return selector;
    if (!TakeSymbol(rest, ",")) break;
  }
  return Fail("\"{}\" is not a label selector; write it like \"a=b,c!=d,e in (f,g)\"", text);
}

bool Selector::Matches(const Labels& labels) const { return !selects_nothing && AllAccept(requirements, labels); }

void Selector::Require(Requirement requirement) {
  if (!Contains(requirements, requirement)) requirements.push_back(std::move(requirement));
}

std::string Selector::ToString() const { return selects_nothing ? "<none>" : Describe(requirements); }

bool NodeSelectorTerm::Matches(const ObjectMeta& node) const {
  return !(labels.empty() && names.empty()) && AllAccept(labels, node.labels) &&
         std::ranges::all_of(names, [&](const Requirement& each) { return each.Accepts(&node.name); });
}

std::string NodeSelectorTerm::ToString() const {
  return Describe(labels) + (labels.empty() || names.empty() ? "" : ",") + Describe(names);
}

bool MatchesAny(const NodeSelectorTerms& terms, const ObjectMeta& node) {
  return std::ranges::any_of(terms, [&](const NodeSelectorTerm& term) { return term.Matches(node); });
}

}  // namespace stowage
