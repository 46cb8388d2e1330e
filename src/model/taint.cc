#include "model/taint.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.h"

namespace stowage {
namespace {

// Kubernetes compares only numbers in their plain form: no plus sign, and no leading zero.
std::optional<int64_t> ParsePlainInteger(const std::string& text) {
  const std::optional<int64_t> number = ParseInteger(text);
  return number && std::to_string(*number) == text ? number : std::nullopt;
}

}  // namespace

std::string Taint::ToString() const {
  constexpr std::array kEffects = {"NoSchedule", "PreferNoSchedule", "NoExecute"};
  return fmt::format("{}{}{}:{}", key, value.empty() ? "" : "=", value, kEffects.at(static_cast<size_t>(effect)));
}

bool Toleration::Tolerates(const Taint& taint) const {
  if ((effect && *effect != taint.effect) || (!key.empty() && key != taint.key)) return false;
  if (comparison == Comparison::kEqual) return any_value || value == taint.value;
  const std::optional<int64_t> actual = ParsePlainInteger(taint.value);
  const std::optional<int64_t> bound = ParsePlainInteger(value);
  return actual && bound && (comparison == Comparison::kGreater ? *actual > *bound : *actual < *bound);
}

bool Tolerates(const Tolerations& tolerations, const Taint& taint) {
  return std::ranges::any_of(tolerations, [&](const Toleration& each) { return each.Tolerates(taint); });
}

const Taint& CordonTaint() {
  static const Taint taint{.key = "node.kubernetes.io/unschedulable"};
  return taint;
}

}  // namespace stowage
