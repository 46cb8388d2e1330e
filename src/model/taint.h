#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace stowage {

inline constexpr std::string_view kUnreachableTaint = "node.kubernetes.io/unreachable";
inline constexpr std::string_view kNotReadyTaint = "node.kubernetes.io/not-ready";
// How long a pod stays on such a node, unless it says otherwise.
inline constexpr int64_t kDefaultTolerationSeconds = 300;

enum class TaintEffect { kNoSchedule, kPreferNoSchedule, kNoExecute };

struct Taint {
  std::string key;
  std::string value;
  TaintEffect effect = TaintEffect::kNoSchedule;

  bool BarsScheduling() const { return effect != TaintEffect::kPreferNoSchedule; }
  // Kubernetes sets these itself while a node is cordoned or in trouble.
  bool ReportsCondition() const { return key.starts_with("node.kubernetes.io/"); }
  // "key=value:Effect", as kubectl spells it.
  std::string ToString() const;
  auto operator<=>(const Taint&) const = default;
};

struct Toleration {
  enum class Comparison { kEqual, kGreater, kLess };  // Of the taint's value with this one's.

  std::string key;  // Empty for every key.
  bool any_value = false;
  std::string value;
  std::optional<TaintEffect> effect;  // Absent for every effect.
  std::optional<int64_t> seconds;     // How long a pod stays under a NoExecute taint. Absent for ever.
  Comparison comparison = Comparison::kEqual;

  bool Tolerates(const Taint& taint) const;
  bool operator==(const Toleration&) const = default;
};

using Tolerations = std::vector<Toleration>;

bool Tolerates(const Tolerations& tolerations, const Taint& taint);
uint64_t HashOf(const Tolerations& tolerations);

// What a pod must tolerate to be placed on a cordoned node.
const Taint& CordonTaint();

}  // namespace stowage
