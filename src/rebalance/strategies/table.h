#pragma once

#include <span>
#include <vector>

#include "rebalance/strategy.h"

namespace stowage {

// Reads a plugin's args, and notes in `metrics` what it needs measured. Faults go to the Field's document.
// Most plugins make one strategy.
using StrategyDecoder = std::vector<StrategyFactory>(Field args, MetricsSources& metrics);

struct StrategyKind {
  std::string_view name;
  bool balances = false;  // Whether its extension point is `balance` or `deschedule`.
  StrategyDecoder* decode = nullptr;
};

std::span<const StrategyKind> StrategyKinds();

// Each is defined in the strategy's own file.
StrategyDecoder DecodeLowNodeUtilization, DecodeHighNodeUtilization, DecodeLowNodeLoad, DecodeDuplicates,
    DecodeTopologySpread, DecodeNodeTaints, DecodeNodeAffinityViolations, DecodePodAntiAffinity, DecodeTooManyRestarts,
    DecodeFailedPods, DecodePodLifeTime;

template <class T, class Args>
StrategyFactory FactoryOf(Args args) {
  return [args = std::move(args)](const Mandate& mandate) { return std::make_unique<T>(mandate, args); };
}

}  // namespace stowage
