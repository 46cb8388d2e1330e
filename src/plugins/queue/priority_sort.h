#pragma once

#include "framework/registry.h"

namespace stowage {

// Takes pods of higher priority first.
class PrioritySort final : public Plugin, public QueueSortPlugin {
 public:
  static constexpr std::string_view kName = "PrioritySort";

  explicit PrioritySort(const PluginContext& /*context*/) {}

  int64_t SortKey(const PodClass& pod) const override { return pod.priority; }
};

}  // namespace stowage
