#pragma once

#include "model/feature_choice.h"
#include "support/test_cluster.h"

namespace stowage::test {

// As --kubernetes-version and --feature-gates would give.
inline EngineOptions AsOf(std::string_view version, std::string gates = "") {
  std::vector<std::string> warnings;
  return {.features = Unwrap(Unwrap(FeatureChoice::Parse(version, std::move(gates))).Resolve({}, warnings))};
}

}  // namespace stowage::test
