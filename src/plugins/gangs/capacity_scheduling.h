#pragma once

#include <map>
#include <memory>

#include "base/warning_set.h"
#include "framework/registry.h"
#include "plugins/gangs/elastic_quota.h"

namespace stowage {

// Holds each namespace to its ElasticQuota's max, and all of them together to the sum of their min. A pod within its
// min takes back what other namespaces have borrowed. A resource that no quota names is not limited.
class CapacityScheduling final : public Plugin, public PreFilterPlugin, public PostFilterPlugin {
 public:
  static constexpr std::string_view kName = "CapacityScheduling";
  static PluginInputs Inputs();

  explicit CapacityScheduling(const PluginContext& context) : cluster_(context.cluster) {}

  std::optional<std::string> PreFilter(const PodClass& pod, FeasibleNodes& feasible) override;
  bool CountsPlacedPods(const PodClass& pod) override { return QuotaOf(pod.ns) != nullptr; }

  // What frees a quota may be on any node, so the scheduler looks for the victims, by this plugin's rule.
  std::optional<Preemption> PostFilter(const PreemptionRequest& /*request*/, Cluster& /*cluster*/,
                                       Framework& /*framework*/) override {
    return std::nullopt;
  }
  bool LooksAcrossNodes() const override { return true; }
  std::unique_ptr<VictimRule> VictimRuleFor(std::span<const PodId> pods, int32_t priority) override;

  std::vector<std::string> TakeWarnings() override { return warnings_.Take(); }

 private:
  class SameShareRule;
  class ReclaimRule;

  // Null for a namespace with none.
  const ElasticQuota* QuotaOf(std::string_view ns);
  __int128_t Used(std::string_view ns, ResourceId resource) const;
  int64_t MinOf(const ElasticQuota& quota, ResourceId resource) const;
  // Nothing if no quota has a min of it.
  std::optional<__int128_t> SumOfMin(ResourceId resource) const;
  // What the pods that wait for their victims will take: of the pod's own quota, and of all quotas.
  std::pair<__int128_t, __int128_t> NominatedAheadOf(const PodClass& pod, ResourceId resource);

  const Cluster& cluster_;
  std::optional<uint64_t> revision_;
  std::map<std::string, const ElasticQuota*, std::less<>> quotas_;  // By namespace.
  std::map<std::string, __int128_t, std::less<>> sums_of_min_;      // By resource.
  WarningSet warnings_;
};

}  // namespace stowage
