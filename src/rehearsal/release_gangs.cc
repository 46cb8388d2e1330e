#include "rehearsal/release_gangs.h"

#include <algorithm>

#include "gangs/gang.h"
#include "plugins/gangs/capacity_scheduling.h"
#include "plugins/gangs/elastic_quota.h"

namespace stowage {
namespace {

// Those that have a member, by key.
std::map<std::string, Gang> GangsIn(const Cluster& cluster) {
  std::map<std::string, Gang> gangs;
  FlatSet<const Group*> seen;
  for (const PodId pod : cluster.AllPods()) {
    const PodClass& member = cluster.ClassOf(pod);
    if (!MayNameGroup(member) || !seen.insert(cluster.index<Groups>().Of(member).get()).second) continue;
    if (const std::optional<Gang> gang = GangOf(cluster, member)) gangs.try_emplace(gang->Key(), *gang);
  }
  return gangs;
}

std::string DescribeLack(const Cluster& cluster, const Gang& gang) {
  for (const GroupPtr& group : gang.groups) {
    const Headcount count = Headcount::OfPlaced(cluster, *group);
    if (count.Missing() == 0) continue;
    return fmt::format("{} has only {} on nodes, so those that run do no work",
                       gang.groups.size() == 1 ? "it" : "its group " + group->Title(), count.Describe());
  }
  return "too few of its groups have members on nodes";
}

}  // namespace

ReleaseGangs::ReleaseGangs(const Cluster& cluster) {
  for (const auto& [key, gang] : GangsIn(cluster)) {
    if (gang.IsStranded(cluster)) stranded_before_.insert(key);
  }
}

void ReleaseGangs::Inspect(Rehearsal& rehearsal) {
  const Cluster& cluster = rehearsal.cluster();
  for (const auto& [key, gang] : GangsIn(cluster)) {
    if (stranded_before_.contains(key)) continue;
    bool has_ended = false;  // A Job of it has run to its end, so the gang has done its work.
    bool is_unknown = false;
    for (const PodId pod : gang.Members()) {
      const PodStage stage = rehearsal.state(pod).stage;
      has_ended = has_ended || (stage == PodStage::kFinished && !cluster.pod(pod).IsFinished());
      if (stage != PodStage::kUnscheduled) continue;
      const std::optional<std::string> skipped = rehearsal.scheduler().WhySkipped(cluster.ClassOf(pod));
      is_unknown = is_unknown || (skipped && skipped != gang.unusable && rehearsal.state(pod).serial > 0);
    }
    if (has_ended) continue;
    if (!gang.IsStranded(cluster)) {
      stranded_.erase(key);  // A Job that has ended since has given its room back.
      if (rehearsal.gang_stops().HasStopped(key) && gang.HasMinimum(cluster))
        rehearsal.warnings.insert(
            fmt::format("the gang {} is under its minimum until its pods are replaced", gang.Title()));
    } else if (is_unknown) {
      rehearsal.warnings.insert(
          fmt::format("the gang {} stays under its minimum unless its new pods are placed", gang.Title()));
    } else {
      stranded_[key] = {gang.Title(), DescribeLack(cluster, gang)};
    }
  }
}

std::vector<StrandedGang> ReleaseGangs::stranded() const {
  std::vector<StrandedGang> gangs;
  gangs.reserve(stranded_.size());
  for (const auto& [key, gang] : stranded_) gangs.push_back(gang);
  return gangs;
}

void WarnOfIdleElasticQuotas(const Release& release, Rehearsal& rehearsal) {
  const Profiles& profiles = rehearsal.scheduler().profiles();
  const auto reads_quotas = [](const Profile& profile) {
    return std::ranges::count(profile.framework->plugins().pre_filters, CapacityScheduling::kName,
                              &EnabledPlugin<PreFilterPlugin>::name) > 0;
  };
  const auto warn = [&](const ObjectMeta& quota) {
    rehearsal.warnings.insert(fmt::format(
        "ElasticQuota {} is not judged, as CapacityScheduling is off; if your scheduler runs it, give its --config",
        quota.Key()));
  };
  for (const Release::Item& item : release.workloads) {
    const Profile* profile =
        item.is_modelled ? profiles.Find(item.workload.pod_template.spec->scheduler_name) : nullptr;
    if (!profile || reads_quotas(*profile)) continue;
    for (const auto& [key, quota] : rehearsal.cluster().objects().InNamespace<ElasticQuota>(item.workload.meta.ns))
      warn(quota.meta);
  }
  for (const Release::Other& other : release.objects) {
    if (other.object.Is<ElasticQuota>() && std::ranges::none_of(profiles.all(), reads_quotas))
      warn(other.object.meta());
  }
}

}  // namespace stowage
