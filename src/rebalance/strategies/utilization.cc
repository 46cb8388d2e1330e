#include "rebalance/strategies/utilization.h"

#include <algorithm>

#include "base/text.h"
#include "rebalance/strategies/pod_by_pod.h"

namespace stowage {

UtilizationArgs DecodeUtilization(Field args) {
  const Field namespaces = args["evictableNamespaces"];
  if (!namespaces["include"].Items().empty()) namespaces["include"].Reject("is not supported here; use exclude");
  return {.also_tracked = {kCpu, kMemory, kPods},
          .spare_nodes = args["numberOfNodes"].Int(0).value_or(0),
          .scope = {.excluded = namespaces["exclude"].Strings()}};
}

Utilization::Utilization(const Mandate& mandate, const UtilizationArgs& args)
    : Strategy(mandate),
      args_(args),
      band_(mandate.draft, args.meter, args.thresholds, args.also_tracked),
      taken_(cluster().nodes().capacity()) {
  draft().Observe([this](const Step& step, int sign) {
    const Mandate& own = this->mandate();
    if (step.from && step.move.strategy == own.strategy && step.move.profile == own.profile.name)
      taken_[*step.from] += sign;
  });
}

void Utilization::NoteIdle(std::string_view why) {
  if (draft().is_first_round()) draft().Note(fmt::format("{} does nothing: {}.", mandate().strategy, why));
}

bool Utilization::HasEnoughUnderutilized() {
  const size_t count = band_.under().Count();
  if (static_cast<int64_t>(count) > args_.spare_nodes) return true;
  NoteIdle(count == 0 ? "no node is underutilized, which takes being at or below every threshold"
                      : fmt::format("it needs more underutilized nodes than numberOfNodes ({}), and finds {}",
                                    args_.spare_nodes, count));
  return false;
}

std::optional<std::string> Utilization::Exempts(PodId pod) const {
  if (args_.scope.Covers(cluster().pod(pod))) return std::nullopt;
  return "evictableNamespaces leaves out its namespace";
}

std::optional<std::string> Utilization::WhyAtLimit(NodeId node) const {
  if (args_.node_limit && taken_[node] >= *args_.node_limit) {
    return fmt::format("evictionLimits.node ({}) is reached", *args_.node_limit);
  }
  if (!args_.node_limit && !gauge().knows_shares() && taken_[node] > 0) {
    return "Prometheus gives no figure for a pod, so a node loses one at a time";
  }
  return std::nullopt;
}

const EvictionOrder& Utilization::Order() const { return UpstreamOrder(); }

std::vector<RankedPod> Utilization::RankedPodsOn(NodeId node) const {
  std::vector<PodId> pods;
  std::ranges::copy_if(cluster().PodsOn(node), std::back_inserter(pods),
                       [&](PodId pod) { return draft().IsCandidate(pod); });
  const std::optional<EvictionOrder>& chosen = mandate().profile.order;
  return PodRanker(cluster(), draft().usage(), chosen ? *chosen : Order()).Rank(pods, band_.ExcessOf(node));
}

std::optional<std::string> Utilization::WhyUnwelcome(PodId pod, const NodeMask& destinations) const {
  if (!gauge().ShareOf(pod)) return "its usage has not been measured";
  const Tolerations& tolerations = *cluster().pod(pod).spec->tolerations;
  for (const NodeId node : destinations) {
    const std::vector<Taint>& taints = cluster().nodes()[node].taints;
    if (taints.size() <= tolerations.size() &&
        std::ranges::all_of(taints, [&](const Taint& taint) { return Tolerates(tolerations, taint); })) {
      return std::nullopt;
    }
  }
  return "it tolerates none of the destinations";
}

void Utilization::EvictIntoPool(const std::vector<NodeId>& sources, const NodeMask& destinations) {
  const size_t tracked = gauge().resources().size();
  std::vector<__int128_t> room(tracked);
  for (const NodeId node : destinations) {
    for (size_t i = 0; i < tracked; ++i) room[i] += band_.Ceiling(node, i) - gauge().UsedBefore(node, i);
  }
  const auto wants_relief = [&](NodeId node) {
    for (size_t i = 0; i < tracked; ++i) {
      if (gauge().Used(node, i) > band_.Ceiling(node, i)) return true;
    }
    return !band_.has_target();
  };
  for (const NodeId node : sources) {
    const std::string reason = ReasonFor(node);
    for (const auto& [pod, keys] : RankedPodsOn(node)) {
      if (!wants_relief(node)) break;
      std::optional<std::string> refusal = WhyAtLimit(node);
      if (std::ranges::min(room) <= 0) refusal = "the destinations have no room left";
      if (!refusal) refusal = Exempts(pod);
      if (!refusal) refusal = WhyUnwelcome(pod, destinations);
      if (refusal) {
        draft().Keep(mandate(), pod, std::move(*refusal));
      } else if (draft().Propose(mandate(), {pod, reason}) == Draft::Outcome::kMoved) {
        const Amounts share = gauge().ShareOf(pod).value_or(Amounts(tracked));
        for (size_t i = 0; i < tracked; ++i) room[i] -= share[i];
      }
    }
  }
}

}  // namespace stowage
