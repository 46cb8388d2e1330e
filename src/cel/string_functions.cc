// Strings are UTF-8, and their positions count code points.

#include <algorithm>
#include <string>
#include <vector>

#include "cel/functions.h"

namespace stowage::cel {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

bool BeginsCodePoint(char byte) { return (static_cast<unsigned char>(byte) & 0xc0U) != 0x80U; }

size_t NextCodePoint(std::string_view text, size_t offset) {
  do {
    ++offset;
  } while (offset < text.size() && !BeginsCodePoint(text[offset]));
  return offset;
}

// The offset in bytes of a position, which may be the end. kNowhere if it is out of range.
size_t OffsetOf(std::string_view text, int64_t position) {
  size_t offset = 0;
  for (; position > 0 && offset < text.size(); --position) offset = NextCodePoint(text, offset);
  return position == 0 ? offset : kNowhere;
}

Value OutOfRange(int64_t position) { return Failure{fmt::format("index out of range: {}", position)}; }

// Whether the first `strings` arguments are strings, and the others ints.
bool TakesStringsThenInts(const Call& call, size_t strings) {
  for (size_t i = 0; i < call.size(); ++i) {
    if (i < strings ? !call.Get<std::string>(i) : !call.Get<int64_t>(i)) return false;
  }
  return true;
}

std::string_view TextAt(const Call& call, size_t position) { return *call.Get<std::string>(position); }

// At worst, a search compares the whole of its second argument at each place in its first.
bool PayForSearch(const Call& call) { return call.budget.Step(TextAt(call, 0).size() * TextAt(call, 1).size() / 64); }

// Checks the types, so that each function below need not.
template <size_t Strings, Value (*Body)(const Call&)>
Value OnStrings(const Call& call) {
  return TakesStringsThenInts(call, Strings) ? Body(call) : NoSuchOverload();
}

Value StartsWith(const Call& call) { return TextAt(call, 0).starts_with(TextAt(call, 1)); }

Value EndsWith(const Call& call) { return TextAt(call, 0).ends_with(TextAt(call, 1)); }

Value HasSubstring(const Call& call) {
  return PayForSearch(call) ? Value(TextAt(call, 0).find(TextAt(call, 1)) != kNowhere) : OverBudget();
}

Value Match(const Call& call) {
  constexpr size_t kCostOfCompiling = 100;
  constexpr size_t kCostOfFailing = 100'000;  // A pattern that is too large is found out only by building it.
  const Result<Pattern> pattern = call.pattern ? *call.pattern : Pattern::Compile(TextAt(call, 1));
  if (!call.pattern) call.budget.Spend(pattern ? kCostOfCompiling + 4 * pattern->size() : kCostOfFailing);
  if (!pattern) return Failure{pattern.error().message};
  const std::string_view text = TextAt(call, 0);
  if (!call.budget.Step((text.size() + 1) * pattern->size() / 4)) return OverBudget();
  if (call.function.name == "matches") return pattern->OccursIn(text);
  return std::string(pattern->FindIn(text).value_or(""));
}

Value CharAt(const Call& call) {
  const std::string_view text = TextAt(call, 0);
  const size_t offset = OffsetOf(text, *call.Get<int64_t>(1));
  if (offset == kNowhere) return OutOfRange(*call.Get<int64_t>(1));
  return std::string(text.substr(offset, NextCodePoint(text, offset) - offset));
}

Value IndexOf(const Call& call) {
  if (!PayForSearch(call)) return OverBudget();
  const std::string_view text = TextAt(call, 0);
  const bool is_last = call.function.name == "lastIndexOf";
  const size_t start = call.size() == 3 ? OffsetOf(text, *call.Get<int64_t>(2)) : is_last ? text.size() : 0;
  if (start == kNowhere) return OutOfRange(*call.Get<int64_t>(2));
  const size_t found = is_last ? text.rfind(TextAt(call, 1), start) : text.find(TextAt(call, 1), start);
  return found == kNowhere ? int64_t{-1} : static_cast<int64_t>(CountCodePoints(text.substr(0, found)));
}

Value Substring(const Call& call) {
  const std::string_view text = TextAt(call, 0);
  const size_t start = OffsetOf(text, *call.Get<int64_t>(1));
  const size_t end = call.size() == 3 ? OffsetOf(text, *call.Get<int64_t>(2)) : text.size();
  if (start == kNowhere || end == kNowhere) return OutOfRange(*call.Get<int64_t>(start == kNowhere ? 1 : 2));
  if (start > end) {
    return Failure{
        fmt::format("invalid substring range. start: {}, end: {}", *call.Get<int64_t>(1), *call.Get<int64_t>(2))};
  }
  return std::string(text.substr(start, end - start));
}

// Cuts the text at its first `cuts` separators, or at all for a negative number. An empty separator lies between each
// two code points.
std::vector<std::string_view> Cut(std::string_view text, std::string_view separator, int64_t cuts, Budget& budget) {
  std::vector<std::string_view> pieces;
  for (; cuts != 0 && budget.Spend(1); cuts -= cuts > 0 ? 1 : 0) {
    const size_t at = separator.empty() ? NextCodePoint(text, 0) : text.find(separator);
    if (at >= text.size()) break;
    pieces.push_back(text.substr(0, at));
    text.remove_prefix(at + separator.size());
  }
  pieces.push_back(text);
  return pieces;
}

Value SplitText(const Call& call) {
  if (!PayForSearch(call)) return OverBudget();
  const int64_t most = call.size() == 3 ? *call.Get<int64_t>(2) : -1;
  List pieces;
  if (most == 0 || (TextAt(call, 0).empty() && TextAt(call, 1).empty())) return pieces;
  for (const std::string_view piece : Cut(TextAt(call, 0), TextAt(call, 1), most < 0 ? -1 : most - 1, call.budget))
    pieces.emplace_back(std::string(piece));
  return pieces;
}

Value Replace(const Call& call) {
  if (!PayForSearch(call)) return OverBudget();
  const std::string_view old = TextAt(call, 1);
  std::string_view rest = TextAt(call, 0);
  std::string replaced;
  int64_t left = call.size() == 4 && *call.Get<int64_t>(3) >= 0 ? *call.Get<int64_t>(3) : INT64_MAX;
  // An empty string is found at the start, and then after each code point.
  for (size_t at = rest.find(old); left > 0 && at <= rest.size(); --left) {
    if (!call.budget.SpendOnText(1 + TextAt(call, 2).size())) return OverBudget();
    replaced.append(rest.substr(0, at)).append(TextAt(call, 2));
    rest.remove_prefix(at + old.size());
    at = old.empty() ? NextCodePoint(rest, 0) : rest.find(old);
  }
  return std::move(replaced.append(rest));
}

Value TrimSpace(const Call& call) {
  // Unicode's White_Space.
  constexpr std::string_view kSpaces[] = {" ",      "\t",     "\n",     "\v",     "\f",     "\r",     "\xc2\x85",
                                          "\u00a0", "\u1680", "\u2000", "\u2001", "\u2002", "\u2003", "\u2004",
                                          "\u2005", "\u2006", "\u2007", "\u2008", "\u2009", "\u200a", "\u2028",
                                          "\u2029", "\u202f", "\u205f", "\u3000"};
  std::string_view text = TextAt(call, 0);
  for (size_t before = kNowhere; std::exchange(before, text.size()) != text.size() && call.budget.Spend(1);) {
    for (const std::string_view space : kSpaces) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return std::string(text);
}

template <char From, char To>
Value ChangeCase(const Call& call) {
  std::string text(TextAt(call, 0));
  for (char& c : text) {
    if (c >= From && c <= From + ('z' - 'a')) c = static_cast<char>(c - From + To);
  }
  return text;
}

Value JoinTexts(const Call& call) {
  if (!call.Get<List>(0) || (call.size() == 2 && !call.Get<std::string>(1))) return NoSuchOverload();
  std::string joined;
  std::string_view separator;
  for (const Value& item : *call.Get<List>(0)) {
    const auto* text = item.As<std::string>();
    if (!text) return NoSuchOverload();
    if (!call.budget.SpendOnText(1 + separator.size() + text->size())) return OverBudget();
    joined.append(separator).append(*text);
    if (call.size() == 2) separator = TextAt(call, 1);
  }
  return joined;
}

constexpr Function kStringFunctions[] = {
    {"startsWith", CallStyle::kMethod, 2, 2, OnStrings<2, StartsWith>},
    {"endsWith", CallStyle::kMethod, 2, 2, OnStrings<2, EndsWith>},
    {"contains", CallStyle::kMethod, 2, 2, OnStrings<2, HasSubstring>},
    {"matches", CallStyle::kEither, 2, 2, OnStrings<2, Match>, true},
    {"find", CallStyle::kMethod, 2, 2, OnStrings<2, Match>, true},
    {"charAt", CallStyle::kMethod, 2, 2, OnStrings<1, CharAt>},
    {"indexOf", CallStyle::kMethod, 2, 3, OnStrings<2, IndexOf>},
    {"lastIndexOf", CallStyle::kMethod, 2, 3, OnStrings<2, IndexOf>},
    {"substring", CallStyle::kMethod, 2, 3, OnStrings<1, Substring>},
    {"split", CallStyle::kMethod, 2, 3, OnStrings<2, SplitText>},
    {"replace", CallStyle::kMethod, 3, 4, OnStrings<3, Replace>},
    {"trim", CallStyle::kMethod, 1, 1, OnStrings<1, TrimSpace>},
    {"lowerAscii", CallStyle::kMethod, 1, 1, OnStrings<1, ChangeCase<'A', 'a'>>},
    {"upperAscii", CallStyle::kMethod, 1, 1, OnStrings<1, ChangeCase<'a', 'A'>>},
    {"join", CallStyle::kMethod, 1, 2, JoinTexts},
};

}  // namespace

std::span<const Function> StringFunctions() { return kStringFunctions; }

size_t CountCodePoints(std::string_view text) {
  return static_cast<size_t>(std::ranges::count_if(text, BeginsCodePoint));
}

}  // namespace stowage::cel
