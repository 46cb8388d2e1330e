#pragma once

#include "framework/plugin.h"
#include "plugins/resources/resource_estimates.h"

namespace stowage {

// One of the two NodeResources plugins. They read the same columns, so one estimator stands for both.
class ResourceScorer : public ScorePlugin {
 public:
  std::unique_ptr<ScoreEstimator> MakeEstimator() final;

  // Fills in its own part, which holds until it next scores. False where the formula cannot express its score.
  virtual bool AddTo(ResourceFormula& formula, const PodClass& pod, int32_t weight) = 0;
};

}  // namespace stowage
