#include "model/taint.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace stowage {

std::string Taint::ToString() const {
  constexpr std::array kEffects = {"NoSchedule", "PreferNoSchedule", "NoExecute"};
  return fmt::format("{}{}{}:{}", key, value.empty() ? "" : "=", value, kEffects.at(static_cast<size_t>(effect)));
}

bool Toleration::Tolerates(const Taint& taint) const {
  return (!effect || *effect == taint.effect) && (key.empty() || key == taint.key) &&
         (any_value || value == taint.value);
}

bool Tolerates(const Tolerations& tolerations, const Taint& taint) {
  return std::ranges::any_of(tolerations, [&](const Toleration& each) { return each.Tolerates(taint); });
}

const Taint& CordonTaint() {
  static const Taint taint{.key = "node.kubernetes.io/unschedulable"};
  return taint;
}

}  // namespace stowage
