#include "controllers/schedule_caveats.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"
#include "controllers/admission.h"
#include "controllers/quota.h"
#include "controllers/templates.h"
#include "controllers/workload_name.h"

namespace stowage {
namespace {

// The new pods of one namespace that admission would refuse.
struct RefusedPods {
  size_t pods = 0;
  std::set<std::string> workloads;
  std::string first_reason;
  std::vector<Quotas::Charge> over_quota;
};

// What the quotas must allow to take those pods too, as a clause.
std::string DescribeQuotaNeeded(Quotas quotas, const std::vector<Quotas::Charge>& over_quota) {
  for (const Quotas::Charge& charge : over_quota) quotas.Add(charge);
  std::string text;
  for (const Quotas::Quota& quota : quotas.all()) {
    std::vector<std::string> needs;
    for (const Quotas::Line& line : quota.lines) {
      if (line.used > line.hard) needs.push_back(fmt::format("{} to {}", line.name, line.Format(line.used)));
    }
    if (!needs.empty()) text += fmt::format("; in quota {}, raise {}", quota.key, Join(needs, ", "));
  }
  return text;
}

std::string SomeOf(const std::set<std::string>& names, size_t most = 3) {
  std::vector<std::string> shown(names.begin(), names.end());
  shown.resize(std::min(most, shown.size()));
  return Join(shown, ", ") + (names.size() > most ? fmt::format(" and {} more", names.size() - most) : "");
}

}  // namespace

std::vector<std::string> CaveatsOfDrain(std::span<const Pod* const> moved, const ObjectStore& objects) {
  std::set<std::string> spread;
  std::set<std::string> stateful;
  std::set<std::string> budgets;
  std::set<std::string> spent_budgets;
  for (const Pod* pod : moved) {
    const auto counts_lost_nodes = [](const SpreadConstraint& each) { return each.hard && !each.honors_taints; };
    if (std::ranges::any_of(pod->spec->spread, counts_lost_nodes)) spread.insert(TopOwnerOf(*pod, objects).Key());
    if (pod->meta.HasOwnerOfKind("StatefulSet")) stateful.insert(TopOwnerOf(*pod, objects).Key());
    for (const auto& [key, budget] : objects.InNamespace<PodDisruptionBudget>(pod->meta.ns)) {
      if (budget.selector.Matches(pod->meta.labels))
        (budget.disruptions_allowed > 0 ? budgets : spent_budgets).insert(key);
    }
  }
  std::vector<std::string> caveats;
  if (!spread.empty()) {
    caveats.push_back(fmt::format(
        "--drain takes the Nodes away. In an outage or a real drain they stay, and the hard spread of {} can then hold "
        "replacements back; `stowage drill` plays that",
        SomeOf(spread)));
  }
  if (!stateful.empty()) {
    caveats.push_back(fmt::format(
        "in an outage, a StatefulSet such as {} does not replace its pods; `stowage drill outage` plays that",
        *stateful.begin()));
  }
  if (!spent_budgets.empty() || !budgets.empty()) {
    caveats.push_back(
        fmt::format("--drain does not wait for disruption budgets such as {}{}; `stowage drill drain` does",
                    SomeOf(spent_budgets.empty() ? budgets : spent_budgets),
                    spent_budgets.empty() ? "" : ", where no eviction is allowed"));
  }
  return caveats;
}

AdmissionCaveats CaveatsOfAdmission(const Snapshot& snapshot) {
  const auto is_new = [](const Pod& pod) {
    return pod.meta.IsManifest() && pod.node_name.empty() && !pod.IsFinished();
  };
  const ObjectStore& objects = snapshot.objects;
  std::map<std::string_view, Quotas> quotas;
  for (const auto& [key, quota] : objects.All<ResourceQuota>())
    quotas.try_emplace(quota.meta.ns, objects, quota.meta.ns);
  if (std::ranges::none_of(snapshot.pods, is_new)) return {};
  if (!quotas.empty()) {
    for (const Pod& pod : snapshot.pods) {
      if (Quotas* own = FindOrNull(quotas, pod.meta.ns); own && !is_new(pod))
        own->Add(own->ChargeOf(*pod.spec, !pod.IsFinished()));
    }
  }
  const Admission admission(objects);
  std::map<std::string_view, RefusedPods> by_namespace;
  for (const Pod& pod : snapshot.pods) {
    if (!is_new(pod)) continue;
    std::optional<std::string> refusal = admission.WhyRefused(pod);
    if (Quotas* own = refusal ? nullptr : FindOrNull(quotas, pod.meta.ns)) {
      const Quotas::Charge charge = own->ChargeOf(*pod.spec);
      refusal = own->WhyRefused(charge);
      refusal ? by_namespace[pod.meta.ns].over_quota.push_back(charge) : own->Add(charge);
    }
    if (!refusal) continue;
    RefusedPods& refused = by_namespace[pod.meta.ns];
    if (refused.pods++ == 0) refused.first_reason = *refusal;
    refused.workloads.insert(TopOwnerOf(pod, objects).Key());
  }
  AdmissionCaveats caveats;
  for (const auto& [ns, refused] : by_namespace) {
    constexpr size_t kMostWorkloads = 6;
    caveats.pods += refused.pods;
    caveats.warnings.push_back(
        fmt::format("{}: admission would refuse {} that this tries to place ({}){}",
                    SomeOf(refused.workloads, kMostWorkloads), Counted(refused.pods, "pod"), refused.first_reason,
                    refused.over_quota.empty() ? "" : DescribeQuotaNeeded(quotas.at(ns), refused.over_quota)));
  }
  return caveats;
}

}  // namespace stowage
