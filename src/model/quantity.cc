#include "model/quantity.h"

#include <algorithm>
#include <limits>
#include <string>

#include "base/text.h"

namespace stowage {
namespace {

constexpr int64_t kMaxUnits = std::numeric_limits<int64_t>::max();

struct Scale {
  int64_t powers_of_ten = 0;
  int powers_of_1024 = 0;
};

std::optional<Scale> ParseSuffix(std::string_view suffix) {
  if (suffix.empty()) return Scale{};
  if (const size_t step = std::string_view("num kMGTPE").find(suffix[0]);
      suffix.size() == 1 && suffix[0] != ' ' && step != std::string_view::npos) {
    return Scale{.powers_of_ten = 3 * static_cast<int64_t>(step) - 9};
  }
  if (const size_t step = std::string_view("KMGTPE").find(suffix[0]);
      suffix.substr(1) == "i" && step != std::string_view::npos) {
    return Scale{.powers_of_1024 = static_cast<int>(step) + 1};
  }
  if (suffix[0] != 'e' && suffix[0] != 'E') return std::nullopt;
  const std::optional<int64_t> exponent = ParseInteger(suffix.substr(1));
  if (!exponent) return std::nullopt;
  return Scale{.powers_of_ten = std::clamp<int64_t>(*exponent, -1'000'000'000, 1'000'000'000)};
}

// Long multiplication keeps every digit of a number such as 0.123456789012345678901234567890Ei.
void MultiplyBy1024(std::string& digits) {
  int carry = 0;
  for (size_t i = digits.size(); i-- > 0;) {
    carry += (digits[i] - '0') * 1024;
    digits[i] = static_cast<char>('0' + carry % 10);
    carry /= 10;
  }
  if (carry > 0) digits.insert(0, std::to_string(carry));
}

// digits * 10^shift, rounded up and capped at `limit`.
__int128_t ShiftedValue(std::string_view digits, int64_t shift, __int128_t limit) {
  const auto kept = static_cast<size_t>(std::max<int64_t>(0, std::ssize(digits) + std::min<int64_t>(shift, 0)));
  __int128_t value = 0;
  for (const char digit : digits.substr(0, kept)) value = std::min(limit, value * 10 + (digit - '0'));
  if (digits.find_first_not_of('0', kept) != std::string_view::npos) ++value;
  for (; shift > 0 && value > 0 && value < limit; --shift) value *= 10;
  return std::min(value, limit);
}

int64_t DivideRoundingUp(__int128_t value, int64_t divisor) {
  if (value >= 0 && value <= kMaxUnits - divisor) return (static_cast<int64_t>(value) + divisor - 1) / divisor;
  const __int128_t quotient = value / divisor + (value % divisor > 0 ? 1 : 0);
  return static_cast<int64_t>(std::clamp<__int128_t>(quotient, -kMaxUnits, kMaxUnits));
}

}  // namespace

std::optional<Quantity> Quantity::Parse(std::string_view text) {
  text = Trim(text);
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);

  std::string digits;
  int64_t decimals = 0;
  for (bool after_point = false; !text.empty(); text.remove_prefix(1)) {
    if (text[0] == '.' && !after_point) {
      after_point = true;
    } else if (text[0] >= '0' && text[0] <= '9') {
      digits += text[0];
      decimals += after_point ? 1 : 0;
    } else {
      break;
    }
  }
  const std::optional<Scale> scale = ParseSuffix(text);
  if (digits.empty() || !scale) return std::nullopt;

  for (int i = 0; i < scale->powers_of_1024; ++i) MultiplyBy1024(digits);
  const __int128_t nanos = ShiftedValue(digits, 9 + scale->powers_of_ten - decimals, FromUnits(kMaxUnits).nanos_);
  return Quantity(negative ? -nanos : nanos);
}

int64_t Quantity::Units() const { return DivideRoundingUp(nanos_, kNanosPerUnit); }

int64_t Quantity::Millis() const { return DivideRoundingUp(nanos_, kNanosPerMilli); }

std::string Quantity::ToString() const {
  const auto spell = [](__int128_t number, int base, std::initializer_list<std::string_view> suffixes) {
    const auto* suffix = suffixes.begin();
    for (; number % base == 0 && suffix + 1 != suffixes.end(); number /= base) ++suffix;
    return fmt::format("{}{}", number, *suffix);
  };
  if (nanos_ == 0) return "0";
  const std::string decimal = spell(nanos_, 1000, {"n", "u", "m", "", "k", "M", "G", "T", "P", "E"});
  const std::string binary = spell(nanos_ / kNanosPerUnit, 1024, {"", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"});
  return nanos_ % kNanosPerUnit == 0 && binary.size() < decimal.size() ? binary : decimal;
}

Quantity Quantity::RoundedUpToMillis() const {
  const __int128_t remainder = nanos_ % kNanosPerMilli;
  return Quantity(remainder > 0 ? nanos_ - remainder + kNanosPerMilli : nanos_);
}

}  // namespace stowage
