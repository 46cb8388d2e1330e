#include "rebalance/strategies/table.h"

namespace stowage {

std::span<const StrategyKind> StrategyKinds() {
  static constexpr StrategyKind kKinds[] = {
      {"LowNodeUtilization", true, DecodeLowNodeUtilization},
      {"HighNodeUtilization", true, DecodeHighNodeUtilization},
      {"LowNodeLoad", true, DecodeLowNodeLoad},
      {"RemoveDuplicates", true, DecodeDuplicates},
      {"RemovePodsViolatingTopologySpreadConstraint", true, DecodeTopologySpread},
      {"RemovePodsViolatingNodeTaints", false, DecodeNodeTaints},
      {"RemovePodsViolatingNodeAffinity", false, DecodeNodeAffinityViolations},
      {"RemovePodsViolatingInterPodAntiAffinity", false, DecodePodAntiAffinity},
      {"RemovePodsHavingTooManyRestarts", false, DecodeTooManyRestarts},
      {"RemoveFailedPods", false, DecodeFailedPods},
      {"PodLifeTime", false, DecodePodLifeTime},
  };
  return kKinds;
}

}  // namespace stowage
