#pragma once

#include <map>
#include <string_view>
#include <vector>

#include "rebalance/policy/policy.h"

// What a DeschedulerPolicy and Koordinator's config have in common. Faults go to the Field's document.
namespace stowage {

using ArgsByPlugin = std::map<std::string_view, Field>;

EvictionCaps DecodeEvictionCaps(Field root);
// A profile's name, and the keys that only Stowage reads.
PolicyProfile DecodeProfileSettings(Field profile);
// Adds the strategies of the plugin that `name` enables.
void EnableStrategy(Field name, bool balances, const ArgsByPlugin& args, MetricsSources& metrics,
                    std::vector<StrategyEntry>& strategies);

}  // namespace stowage
