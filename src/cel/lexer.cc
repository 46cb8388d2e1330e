#include "cel/lexer.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <limits>
#include <string>

namespace stowage::cel {
namespace {

bool IsDigit(char c) { return c >= '0' && c <= '9'; }
bool IsHexDigit(char c) { return std::isxdigit(static_cast<unsigned char>(c)) != 0; }
bool IsNamePart(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }
bool IsQuote(char c) { return c == '"' || c == '\''; }

template <class Number, class... Base>
std::optional<Number> ReadAllOf(std::string_view text, Base... base) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base...);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

void AppendUtf8(uint32_t code, std::string& text) {
  const int more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  const uint32_t lead = more == 0 ? 0 : 0xff80U >> more;
  text += static_cast<char>(lead | code >> (6 * more));
  for (int i = more - 1; i >= 0; --i) text += static_cast<char>(0x80U | (code >> (6 * i) & 0x3fU));
}

class Lexer {
 public:
  explicit Lexer(std::string_view source) : source_(source) {}

  Result<std::vector<Token>> Run() {
    for (SkipBlanks(); at_ < source_.size(); SkipBlanks()) {
      const size_t start = at_;
      Result<Token> token = ReadToken();
      if (!token) return Fail(ErrorAt(source_, source_.substr(start), token.error().message));
      token->text = source_.substr(start, at_ - start);
      tokens_.push_back(std::move(*token));
    }
    tokens_.push_back({.text = source_.substr(at_)});
    return std::move(tokens_);
  }

 private:
  char Peek(size_t ahead = 0) const { return at_ + ahead < source_.size() ? source_[at_ + ahead] : '\0'; }
  bool Take(std::string_view text) {
    if (!source_.substr(at_).starts_with(text)) return false;
    at_ += text.size();
    return true;
  }
  std::string_view TakeWhile(bool (*belongs)(char)) {
    const size_t start = at_;
    while (belongs(Peek())) ++at_;
    return source_.substr(start, at_ - start);
  }

  void SkipBlanks() {
    while (true) {
      at_ = std::min(source_.find_first_not_of(" \t\r\n\f", at_), source_.size());
      if (!Take("//")) return;
      at_ = source_.find('\n', at_);
    }
  }

  bool FollowsOperand() const {
    if (tokens_.empty()) return false;
    const Token& last = tokens_.back();
    return last.kind == Token::Kind::kSymbol ? last.text.find_first_of(")]}") == 0 : true;
  }

  static Token Literal(Value value) { return {.kind = Token::Kind::kLiteral, .literal = std::move(value)}; }

  Result<Token> ReadToken() {
    const size_t sign = Peek() == '-' && !FollowsOperand() ? 1 : 0;
    if (IsDigit(Peek(sign)) || (Peek(sign) == '.' && IsDigit(Peek(sign + 1)))) return ReadNumber();
    if (IsQuote(Peek())) return ReadString(false);
    if (IsQuote(Peek(1)) && (Take("r") || Take("R"))) return ReadString(true);
    const size_t quote_at = Peek(1) == 'r' || Peek(1) == 'R' ? 2 : 1;
    if (IsQuote(Peek(quote_at)) && (Take("b") || Take("B"))) return Fail("{}", kNoBytesLiterals);
    if (const std::string_view name = TakeWhile(IsNamePart); !name.empty()) {
      if (name == "true" || name == "false") return Literal(name == "true");
      if (name == "null") return Literal({});
      return Token{.kind = name == "in" ? Token::Kind::kSymbol : Token::Kind::kName};
    }
    for (const std::string_view symbol : {"==", "!=", "<=", ">=", "&&", "||", "<", ">", "!", "+", "-", "*",
                                          "/",  "%",  "?",  ":",  ".",  ",",  "(", ")", "[", "]", "{", "}"}) {
      if (Take(symbol)) return Token{.kind = Token::Kind::kSymbol};
    }
    return Fail("{}", Peek() == '=' ? "write == to compare" : "unexpected character");
  }

  Result<Token> ReadNumber() {
    const size_t start = at_;
    const bool negative = Take("-");
    if (Take("0x")) return WholeNumber(TakeWhile(IsHexDigit), 16, negative);
    const std::string_view digits = TakeWhile(IsDigit);
    const size_t end_of_digits = at_;
    if (IsDigit(Peek(1)) && Take(".")) TakeWhile(IsDigit);
    if (const size_t sign = Peek(1) == '+' || Peek(1) == '-' ? 1 : 0;
        IsDigit(Peek(1 + sign)) && (Take("e") || Take("E"))) {
      at_ += sign;
      TakeWhile(IsDigit);
    }
    if (at_ == end_of_digits) return WholeNumber(digits, 10, negative);
    const std::optional<double> number = ReadAllOf<double>(source_.substr(start, at_ - start));
    if (!number) return Fail("invalid double literal");
    return Literal(*number);
  }

  Result<Token> WholeNumber(std::string_view digits, int base, bool negative) {
    if (Take("u") || Take("U")) {
      const std::optional<uint64_t> number = ReadAllOf<uint64_t>(digits, base);
      if (!number || negative) return Fail("invalid uint literal");
      return Literal(*number);
    }
    const std::optional<int64_t> number = ReadAllOf<int64_t>((negative ? "-" : "") + std::string(digits), base);
    if (!number) return Fail("invalid int literal");
    return Literal(*number);
  }

  Result<Token> ReadString(bool is_raw) {
    const std::string quote(Peek(1) == Peek() && Peek(2) == Peek() ? 3 : 1, Peek());
    at_ += quote.size();
    std::string text;
    while (!Take(quote)) {
      if (at_ >= source_.size() || (quote.size() == 1 && (Peek() == '\n' || Peek() == '\r')))
        return Fail("the string is not closed");
      if (is_raw || !Take("\\")) {
        text += source_[at_++];
      } else if (!ReadEscape(text)) {
        return Fail("invalid escape in the string; double the backslash, or write r'...'");
      }
    }
    return Literal(std::move(text));
  }

  bool ReadEscape(std::string& text) {
    constexpr std::string_view kLetters = "abfnrtv\\'\"`?";
    constexpr std::string_view kMeanings = "\a\b\f\n\r\t\v\\'\"`?";
    if (const size_t simple = kLetters.find(Peek()); simple != std::string_view::npos) {
      ++at_;
      text += kMeanings[simple];
      return true;
    }
    const size_t hex_digits = Take("x") || Take("X") ? 2 : Take("u") ? 4 : Take("U") ? 8 : 0;
    const size_t digits = hex_digits > 0 ? hex_digits : 3;
    if (at_ + digits > source_.size()) return false;
    const auto code = ReadAllOf<uint32_t>(source_.substr(at_, digits), hex_digits > 0 ? 16 : 8);
    if (!code || *code > (hex_digits > 0 ? 0x10ffffU : 0xffU) || (*code >= 0xd800 && *code < 0xe000)) return false;
    at_ += digits;
    AppendUtf8(*code, text);
    return true;
  }

  std::string_view source_;
  size_t at_ = 0;
  std::vector<Token> tokens_;
};

}  // namespace

Result<std::vector<Token>> Tokenize(std::string_view source) { return Lexer(source).Run(); }

Error ErrorAt(std::string_view source, std::string_view place, std::string_view problem) {
  const std::string_view before = source.substr(0, static_cast<size_t>(place.data() - source.data()));
  const size_t column = before.size() - (before.rfind('\n') + 1) + 1;
  return {fmt::format("{}:{}: {}", std::ranges::count(before, '\n') + 1, column, problem)};
}

}  // namespace stowage::cel
