#include "rebalance/policy/strategy_kinds.h"

namespace stowage {
namespace {

template <auto Decode>
std::vector<StrategyArgs> OneStrategy(Field args, MetricsSources& /*metrics*/) {
  return {Decode(args)};
}

std::vector<StrategyArgs> OneMeasuringStrategy(Field args, MetricsSources& metrics) {
  return {DecodeLowNodeUtilization(args, metrics)};
}

std::vector<StrategyArgs> OneStrategyPerPool(Field args, MetricsSources& metrics) {
  const std::vector<LowNodeUtilizationArgs> pools = DecodeLowNodeLoad(args, metrics);
  return {pools.begin(), pools.end()};
}

}  // namespace

std::span<const StrategyKind> StrategyKinds() {
  static constexpr StrategyKind kKinds[] = {
      {"LowNodeUtilization", true, OneMeasuringStrategy},
      {"HighNodeUtilization", true, OneStrategy<DecodeHighNodeUtilization>},
      {"LowNodeLoad", true, OneStrategyPerPool},
      {"RemoveDuplicates", true, OneStrategy<DecodeRemoveDuplicates>},
      {"RemovePodsViolatingTopologySpreadConstraint", true, OneStrategy<DecodeTopologySpread>},
      {"RemovePodsViolatingNodeTaints", false, OneStrategy<DecodeNodeTaints>},
      {"RemovePodsViolatingNodeAffinity", false, OneStrategy<DecodeNodeAffinityArgs>},
      {"RemovePodsViolatingInterPodAntiAffinity", false, OneStrategy<DecodePodAntiAffinity>},
      {"RemovePodsHavingTooManyRestarts", false, OneStrategy<DecodeTooManyRestarts>},
      {"RemoveFailedPods", false, OneStrategy<DecodeFailedPods>},
      {"PodLifeTime", false, OneStrategy<DecodePodLifeTime>},
      {ShrinkArgs::kName, true, OneStrategy<DecodeShrink>},
      {MakeRoomArgs::kName, true, OneStrategy<DecodeMakeRoom>},
  };
  return kKinds;
}

}  // namespace stowage
