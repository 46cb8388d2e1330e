#include "plugins/gangs/capacity_scheduling.h"

#include <algorithm>
#include <utility>
#include <vector>

namespace stowage {

// Lower priorities in the preemptor's own namespace, or, if it has no quota, in any namespace that has none.
class CapacityScheduling::SameShareRule final : public VictimRule {
 public:
  SameShareRule(CapacityScheduling& plugin, const ElasticQuota* quota, int32_t priority)
      : VictimRule(priority), plugin_(plugin), quota_(quota) {}

  bool Allows(const PodClass& victim, int32_t priority) const override {
    return VictimRule::Allows(victim, priority) && plugin_.QuotaOf(victim.ns) == quota_;
  }

 private:
  CapacityScheduling& plugin_;
  const ElasticQuota* quota_;
};

// Any priority, in a namespace for as long as it is above its min of a resource that the preemptor asks for.
class CapacityScheduling::ReclaimRule final : public VictimRule {
 public:
  using Borrowed = std::map<ResourceId, __int128_t>;

  ReclaimRule(std::map<std::string_view, Borrowed> borrowed, int32_t priority)
      : VictimRule(priority), borrowed_(std::move(borrowed)) {}

  bool Allows(const PodClass& victim, int32_t /*priority*/) const override { return borrowed_.contains(victim.ns); }
  void StartCount() override { left_ = borrowed_; }
  bool Count(std::span<const PodClass* const> victims) override {
    const auto is_left = [](const auto& each) { return each.second > 0; };
    const bool is_within = std::ranges::all_of(
        victims, [&](const PodClass* victim) { return std::ranges::any_of(left_[victim->ns], is_left); });
    for (const PodClass* victim : victims) {
      for (auto& [resource, left] : left_[victim->ns]) left -= victim->resources.Of(resource).requested;
    }
    return is_within;
  }

 private:
  std::map<std::string_view, Borrowed> borrowed_;  // By namespace.
  std::map<std::string_view, Borrowed> left_;
};

PluginInputs CapacityScheduling::Inputs() {
  return {.watches = {{.kind = &kElasticQuotaKind, .optional = true, .is_awaited = true}},
          .any_pod_removal_may_help = true};
}

const ElasticQuota* CapacityScheduling::QuotaOf(std::string_view ns) {
  if (const uint64_t now = cluster_.objects().Revision<ElasticQuota>(); std::exchange(revision_, now) != now) {
    quotas_.clear();
    sums_of_min_.clear();
    for (const auto& [key, quota] : cluster_.objects().All<ElasticQuota>()) {
      if (const auto [first, is_new] = quotas_.emplace(quota.meta.ns, &quota); !is_new) {
        warnings_.Add(fmt::format("ElasticQuota {} is passed over: a namespace has one, and that is {}", key,
                                  first->second->meta.name));
        continue;
      }
      for (const ResourceList::Entry& entry : quota.min) sums_of_min_[entry.name] += entry.Amount();
    }
  }
  const auto* quota = FindOrNull(quotas_, ns);
  return quota ? *quota : nullptr;
}

__int128_t CapacityScheduling::Used(std::string_view ns, ResourceId resource) const {
  return cluster_.index<NamespaceUsage>().Of(ns, resource);
}

int64_t CapacityScheduling::MinOf(const ElasticQuota& quota, ResourceId resource) const {
  return quota.min.Amount(cluster_.resources()[resource].name());
}

std::optional<__int128_t> CapacityScheduling::SumOfMin(ResourceId resource) const {
  const __int128_t* sum = FindOrNull(sums_of_min_, cluster_.resources()[resource].name());
  return sum ? std::optional(*sum) : std::nullopt;
}

std::pair<__int128_t, __int128_t> CapacityScheduling::NominatedAheadOf(const PodClass& pod, ResourceId resource) {
  __int128_t own = 0;
  __int128_t all = 0;
  for (const auto& [nominee, nodes] : cluster_.nominated().classes()) {
    // The pod itself may be among those of its class.
    const ElasticQuota* quota = nodes.empty() || nominee == &pod ? nullptr : QuotaOf(nominee->ns);
    if (!quota) continue;
    const bool is_neighbour = nominee->ns == pod.ns;
    if (is_neighbour ? nominee->priority < pod.priority : Used(nominee->ns, resource) > MinOf(*quota, resource))
      continue;
    const __int128_t amount = __int128_t{nominee->resources.Of(resource).requested} * std::ssize(nodes);
    own += is_neighbour ? amount : 0;
    all += amount;
  }
  return {own, all};
}

std::optional<std::string> CapacityScheduling::PreFilter(const PodClass& pod, FeasibleNodes& /*feasible*/) {
  const ElasticQuota* quota = QuotaOf(pod.ns);
  if (!quota) return std::nullopt;
  if (!quota->fault.empty()) return fmt::format("ElasticQuota {} cannot be read: {}", quota->meta.Key(), quota->fault);
  for (const PodResources::Amount& amount : pod.resources.amounts) {
    if (amount.requested == 0) continue;
    const std::string& name = cluster_.resources()[amount.resource].name();
    auto [own, all] = NominatedAheadOf(pod, amount.resource);
    if (quota->max.Has(name) && Used(pod.ns, amount.resource) + own + amount.requested > quota->max.Amount(name)) {
      return fmt::format("ElasticQuota {} would pass its max of {} {}", quota->meta.Key(),
                         FormatAmount(name, quota->max.Amount(name)), name);
    }
    const std::optional<__int128_t> sum_of_min = SumOfMin(amount.resource);
    if (!sum_of_min) continue;
    for (const auto& [ns, other] : quotas_) all += Used(ns, amount.resource);
    if (all + amount.requested > *sum_of_min)
      return fmt::format("the ElasticQuotas together would pass the sum of their min of {}", name);
  }
  return std::nullopt;
}

std::unique_ptr<VictimRule> CapacityScheduling::VictimRuleFor(std::span<const PodId> pods, int32_t priority) {
  const std::string& ns = cluster_.ClassOf(pods[0]).ns;
  const ElasticQuota* quota = QuotaOf(ns);
  std::map<ResourceId, __int128_t> requested;
  for (const PodId pod : pods) {
    for (const PodResources::Amount& amount : cluster_.ClassOf(pod).resources.amounts) {
      if (amount.requested > 0 && SumOfMin(amount.resource)) requested[amount.resource] += amount.requested;
    }
  }
  const auto passes_min = [&](const auto& each) {
    return Used(ns, each.first) + each.second > MinOf(*quota, each.first);
  };
  if (!quota || requested.empty() || std::ranges::any_of(requested, passes_min))
    return std::make_unique<SameShareRule>(*this, quota, priority);

  std::map<std::string_view, ReclaimRule::Borrowed> borrowed;
  for (const auto& [other_ns, other] : quotas_) {
    for (const auto& [resource, amount] : requested) {
      if (const __int128_t over = Used(other_ns, resource) - MinOf(*other, resource); over > 0)
        borrowed[other_ns][resource] = over;
    }
  }
  return std::make_unique<ReclaimRule>(std::move(borrowed), priority);
}

}  // namespace stowage
