#include "rehearsal/outage.h"

#include <algorithm>
#include <map>

#include "rehearsal/controllers.h"

namespace stowage {
namespace {

bool CountsTowardZoneHealth(const Node& node) { return !node.meta.labels.Has("node.kubernetes.io/exclude-disruption"); }

std::string ZoneKeyOf(const Labels& labels) {
  const auto value_of = [&](std::string_view part) {
    const std::string* older = labels.Find(fmt::format("failure-domain.beta.kubernetes.io/{}", part));
    return older ? std::string_view(*older) : labels.Value(fmt::format("topology.kubernetes.io/{}", part));
  };
  return fmt::format("{}\n{}", value_of("region"), value_of("zone"));
}

Taint UnreachableTaint(TaintEffect effect) { return {.key = std::string(kUnreachableTaint), .effect = effect}; }

// The first toleration that matches decides. Nothing means for ever.
std::optional<int64_t> SecondsTolerated(const PodSpec& spec) {
  static const Taint kTaint = UnreachableTaint(TaintEffect::kNoExecute);
  const auto found =
      std::ranges::find_if(*spec.tolerations, [](const Toleration& each) { return each.Tolerates(kTaint); });
  return found == spec.tolerations->end() ? 0 : found->seconds;
}

}  // namespace

NodeController::NodeController(const Cluster& cluster) : zone_of_(cluster.nodes().capacity()) {
  FlatMap<std::string, size_t> zone_ids;
  for (const NodeId id : cluster.nodes().all()) {
    const Node& node = cluster.nodes()[id];
    zone_of_[id] = zone_ids.try_emplace(ZoneKeyOf(node.meta.labels), zone_ids.size()).first->second;
    zones_.resize(zone_ids.size());
    if (!CountsTowardZoneHealth(node)) continue;
    ++zones_[zone_of_[id]].nodes;
    zones_[zone_of_[id]].unready += node.ready ? 0 : 1;
  }
  // Older snapshots left the seconds out, so that every pod would seem to stay for ever.
  knows_toleration_seconds_ = std::ranges::any_of(cluster.classes().all(), [](const PodClass& each) {
    return std::ranges::any_of(*each.spec->tolerations, [](const Toleration& one) { return one.seconds.has_value(); });
  });
}

std::vector<std::string> NodeController::WhyEvictionIsWithheld(const Cluster& cluster,
                                                               std::span<const NodeId> lost) const {
  constexpr int32_t kFewestUnready = 3;
  constexpr int32_t kUnhealthyPercent = 55;
  constexpr int32_t kLargestSmallZone = 50;
  std::vector<Zone> zones = zones_;
  for (const NodeId id : lost) {
    if (const Node& node = cluster.nodes()[id]; node.ready && CountsTowardZoneHealth(node))
      ++zones[zone_of_[id]].unready;
  }
  const bool all_are_lost = std::ranges::all_of(zones, [](const Zone& zone) { return zone.unready == zone.nodes; });
  std::vector<std::string> reasons(zones.size());
  for (size_t i = 0; i < zones.size(); ++i) {
    const auto [nodes, unready] = zones[i];
    if (all_are_lost) {
      reasons[i] = "with every node lost, the node controller evicts nothing";
    } else if (unready < nodes && unready >= kFewestUnready && unready * 100 >= nodes * kUnhealthyPercent &&
               nodes <= kLargestSmallZone) {
      reasons[i] = fmt::format("with {} of a zone's {} nodes lost, the node controller evicts nothing", unready, nodes);
    }
  }
  return reasons;
}

void NodeController::Lose(Rehearsal& rehearsal, std::span<const NodeId> nodes, bool out_of_service) const {
  const Cluster& cluster = rehearsal.cluster();
  const std::vector<std::string> withheld = WhyEvictionIsWithheld(cluster, nodes);
  std::map<int64_t, std::vector<PodId>> by_deadline;
  std::vector<PodId> lost;
  for (const NodeId id : nodes) {
    const std::string& why_withheld = withheld[zone_of_[id]];
    Node node = cluster.nodes()[id];
    node.ready = false;
    node.taints.push_back(UnreachableTaint(TaintEffect::kNoSchedule));
    if (why_withheld.empty()) node.taints.push_back(UnreachableTaint(TaintEffect::kNoExecute));
    rehearsal.trial().SetNode(std::move(node));

    for (const PodId pod : cluster.PodsOn(id)) {
      if (cluster.pod(pod).BelongsToNode()) continue;
      lost.push_back(pod);
      if (!rehearsal.state(pod).IsActive()) continue;
      const PodSpec& spec = *cluster.pod(pod).spec;
      std::optional<int64_t> seconds = SecondsTolerated(spec);
      if (const Workload* source = rehearsal.state(pod).source; !seconds && !knows_toleration_seconds_)
        seconds = source ? SecondsTolerated(*source->pod_template.spec) : kDefaultTolerationSeconds;
      if (seconds && why_withheld.empty()) by_deadline[*seconds].push_back(pod);
      const std::string_view stays =
          seconds ? "" : "its pods tolerate an unreachable node for ever, so they are never replaced";
      rehearsal.SetBound(pod, {Obstacle::Kind::kUnreachable, why_withheld.empty() ? std::string(stays) : why_withheld});
    }
  }
  if (out_of_service) {
    for (const PodId pod : lost) {
      rehearsal.Edit(rehearsal.state(pod).owner).disrupted.push_back(pod);
      rehearsal.End(pod, PodStage::kGone);
    }
  }
  for (auto& [deadline, pods] : by_deadline) {
    std::ranges::sort(pods);
    for (const PodId pod : pods) rehearsal.Delete(pod, Rehearsal::By::kDisruption);
    Settle(rehearsal);
  }
  Settle(rehearsal);
}

}  // namespace stowage
