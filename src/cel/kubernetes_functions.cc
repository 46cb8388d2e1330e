// Kubernetes' quantity and semver libraries.

#include <string>
#include <vector>

#include "base/text.h"
#include "cel/functions.h"

namespace stowage::cel {
namespace {

Value NoOverloadFor(const Call& call) {
  std::vector<std::string_view> types;
  for (const Value& argument : call.arguments) types.push_back(argument.TypeName());
  return Failure{fmt::format("no such overload: {}({})", call.function.name, Join(types, ", "))};
}

Value MakeQuantity(const Call& call) {
  const auto* text = call.Get<std::string>(0);
  if (!text) return NoOverloadFor(call);
  call.budget.SpendOnText(8 * text->size());
  const std::optional<Quantity> quantity = Trim(*text) == *text ? Quantity::Parse(*text) : std::nullopt;
  if (call.function.name == "isQuantity") return quantity.has_value();
  if (quantity) return *quantity;
  return Failure{"quantities must match the regular expression '^([+-]?[0-9.]+)([eEinumkKMGTP]*[-+]?[0-9]*)$'"};
}

Value MakeSemver(const Call& call) {
  const auto* text = call.Get<std::string>(0);
  if (!text || (call.size() == 2 && !call.Get<bool>(1))) return NoOverloadFor(call);
  if (!call.budget.Spend(text->size() / 2)) return OverBudget();
  Result<Semver> version = Semver::Parse(*text, call.size() == 2 && *call.Get<bool>(1));
  if (call.function.name == "isSemver") return version.has_value();
  return version ? Value(std::move(*version)) : Failure{version.error().message};
}

Value CompareTo(const Call& call) {
  std::strong_ordering order = std::strong_ordering::equal;
  if (call.Get<Quantity>(0) && call.Get<Quantity>(1)) {
    order = *call.Get<Quantity>(0) <=> *call.Get<Quantity>(1);
  } else if (const Semver* a = call.Get<Semver>(0), *b = call.Get<Semver>(1); a && b) {
    call.budget.Spend(a->prerelease.size() + b->prerelease.size());
    order = *a <=> *b;
  } else {
    return NoOverloadFor(call);
  }
  if (call.function.name == "isGreaterThan") return std::is_gt(order);
  if (call.function.name == "isLessThan") return std::is_lt(order);
  return int64_t{std::is_gt(order) ? 1 : std::is_lt(order) ? -1 : 0};
}

Value AddQuantities(const Call& call) {
  if (!call.Get<Quantity>(0) || !(call.Get<Quantity>(1) || call.Get<int64_t>(1))) return NoOverloadFor(call);
  const Quantity other = call.Get<int64_t>(1) ? Quantity::FromUnits(*call.Get<int64_t>(1)) : *call.Get<Quantity>(1);
  Quantity sum = *call.Get<Quantity>(0);
  call.function.name == "add" ? sum += other : sum -= other;
  // Sums of sums could outgrow even a Quantity.
  constexpr __int128_t kMostNanos = __int128_t{1} << 120;
  return sum.nanos() > kMostNanos || sum.nanos() < -kMostNanos ? Value(Failure{"quantity overflow"}) : sum;
}

Value ReadQuantity(const Call& call) {
  const auto* quantity = call.Get<Quantity>(0);
  if (!quantity) return NoOverloadFor(call);
  const std::string_view name = call.function.name;
  const bool is_whole = Quantity::FromUnits(quantity->Units()) == *quantity;
  if (name == "isInteger") return is_whole;
  if (name == "asInteger") return is_whole ? Value(quantity->Units()) : Failure{"cannot convert value to integer"};
  return is_whole ? static_cast<double>(quantity->Units()) : static_cast<double>(quantity->nanos()) / 1e9;
}

template <size_t Position>
Value VersionNumber(const Call& call) {
  return call.Get<Semver>(0) ? static_cast<int64_t>(call.Get<Semver>(0)->numbers[Position]) : NoOverloadFor(call);
}

constexpr Function kKubernetesFunctions[] = {
    {"quantity", CallStyle::kGlobal, 1, 1, MakeQuantity},
    {"isQuantity", CallStyle::kGlobal, 1, 1, MakeQuantity},
    {"semver", CallStyle::kGlobal, 1, 2, MakeSemver},
    {"isSemver", CallStyle::kGlobal, 1, 2, MakeSemver},
    {"compareTo", CallStyle::kMethod, 2, 2, CompareTo},
    {"isGreaterThan", CallStyle::kMethod, 2, 2, CompareTo},
    {"isLessThan", CallStyle::kMethod, 2, 2, CompareTo},
    {"add", CallStyle::kMethod, 2, 2, AddQuantities},
    {"sub", CallStyle::kMethod, 2, 2, AddQuantities},
    {"isInteger", CallStyle::kMethod, 1, 1, ReadQuantity},
    {"asInteger", CallStyle::kMethod, 1, 1, ReadQuantity},
    {"asApproximateFloat", CallStyle::kMethod, 1, 1, ReadQuantity},
    {"major", CallStyle::kMethod, 1, 1, VersionNumber<0>},
    {"minor", CallStyle::kMethod, 1, 1, VersionNumber<1>},
    {"patch", CallStyle::kMethod, 1, 1, VersionNumber<2>},
};

}  // namespace

std::span<const Function> KubernetesFunctions() { return kKubernetesFunctions; }

}  // namespace stowage::cel
