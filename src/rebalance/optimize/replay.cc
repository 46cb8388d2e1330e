#include "rebalance/optimize/replay.h"

#include <algorithm>

namespace stowage {
namespace {

bool HasHardSpread(const PodClass& pod) { return std::ranges::any_of(pod.spec->spread, &SpreadConstraint::hard); }

std::string DescribeDevices(const AllocationPtr& allocation) {
  std::string text;
  if (!allocation) return text;
  for (const auto& part : allocation->parts()) text += part->Describe() + ";";
  return text;
}

}  // namespace

void Replay::FindLingering() {
  const PlanBuilder& plan = planner_.plan();
  lingering_.clear();
  lingering_on_ = cluster_.nodes().None();
  const auto add = [&](const TerminatingPod& pod) {
    lingering_[pod.node].push_back(pod);
    lingering_on_.Add(pod.node);
  };
  if (plan.wave() == 1) std::ranges::for_each(plan.already_terminating(), add);
  for (auto made = plan.moves().rbegin(); made != plan.moves().rend() && made->move.wave == plan.wave(); ++made) {
    if (made->terminating) add(*made->terminating);
  }
}

// Those on the node that it goes to hold its room. The latest few stand for the rest, as they do in MovePlanner.
std::vector<TerminatingPod> Replay::LingeringFor(const WantedMove& move) const {
  constexpr size_t kLatest = 8;
  std::vector<TerminatingPod> pods;
  if (move.to && lingering_on_.Has(*move.to)) pods = lingering_.at(*move.to);
  const std::span<const PlannedMove> made = planner_.plan().moves();
  for (const PlannedMove& each : made.last(std::min(kLatest, made.size()))) {
    if (each.move.wave == planner_.plan().wave() && each.terminating && each.terminating->node != move.to)
      pods.push_back(*each.terminating);
  }
  return pods;
}

// Nobody can tell whether the replacement is scheduled before or after the pod has gone.
bool Replay::GetsSameDevicesEitherWay(PodId pod) {
  const OrRefusal<Replacement> replacement = planner_.verifier().ReplacementFor(pod);
  if (!replacement) return false;
  const NodeId node = *cluster_.NodeOf(pod);
  Trial trial(cluster_);
  const PodId pending = AddReplacement(trial, *replacement);
  Framework& framework = *goal_.pass().scheduler().ProfileOf(pending).framework;
  const PodClass& pod_class = cluster_.ClassOf(pending);
  const bool may_come_early = !replacement->waits_for_old_pod && framework.Fits(pod_class, node);
  const std::string early = may_come_early ? DescribeDevices(framework.Reserve(pod_class, node)) : "";
  trial.Unplace(pod);
  const std::string late = DescribeDevices(framework.Reserve(pod_class, node));
  return !late.empty() && (!may_come_early || early == late);
}

std::optional<Replay::Failure> Replay::Make(const WantedMove& move) {
  DisruptionLimits& limits = planner_.limits();
  std::optional<std::string> why = limits.WhyImmovable(goal_.context().evictor, move.pod);
  if (!why) why = limits.WhyCapped(move.pod);
  if (why) return Failure{std::move(*why), true};
  if (move.to == cluster_.NodeOf(move.pod) && !GetsSameDevicesEitherWay(move.pod))
    return Failure{"its replacement could get the same devices"};

  const bool steers = goal_.pass().steers();
  const DestinationFilter filter = [&](FeasibleNodes& feasible) {
    if (move.to && steers) return feasible.Restrict(cluster_.nodes().Only(*move.to), {"is not the one planned"});
    feasible.Reject(lingering_on_, {"is losing pods itself"});
  };
  const std::vector<TerminatingPod> lingering = LingeringFor(move);
  std::string reason = goal_.EvictionReason(move.pod).value_or("");
  OrRefusal<std::optional<Landing>> landing = planner_.verifier().Verify(
      {.goal = goal_, .pod = move.pod, .terminating = lingering, .filter = filter, .planned = move.to, .draw = draw_});
  if (!landing) return Failure{std::move(landing.error()), !planner_.verifier().ReplacementFor(move.pod)};

  STOWAGE_ASSERT(*landing);  // These goals never wait for an autoscaler.
  Move& made = planner_.plan().Add(goal_.context(), move.pod, std::move(reason), &**landing);
  made.conditions.bounds = planner_.bounds();
  if (steers) made.allocation = (*landing)->allocation;
  lingering_[(*landing)->evicted.node].push_back((*landing)->evicted);
  lingering_on_.Add((*landing)->evicted.node);
  return std::nullopt;
}

std::vector<WantedMove> Replay::PlayWave(std::span<const WantedMove> moves, std::vector<MissedMove>& missed) {
  FindLingering();
  std::vector<WantedMove> later;
  // A move may overtake one that waits, unless it needs that one's room or could upset its spread.
  NodeMask awaited = cluster_.nodes().None();
  FlatSet<ClassId> waiting;
  for (const WantedMove& move : moves) {
    const PodClass& pod_class = cluster_.ClassOf(move.pod);
    bool waits = (move.to && awaited.Has(*move.to)) || waiting.contains(pod_class.id);
    const bool is_over_limit = !waits && planner_.limits().WhyNotIn(planner_.plan().wave(), move.pod);
    if (!waits && !is_over_limit) {
      std::optional<Failure> failure = Make(move);
      if (!failure) continue;
      const std::span<const PlannedMove> made = planner_.plan().moves();
      const bool wave_can_end = !made.empty() && made.back().move.wave == planner_.plan().wave();
      waits = wave_can_end && !failure->must_stay && move.to && lingering_on_.Has(*move.to);
      if (!waits) {
        missed.push_back({move, std::move(failure->reason), failure->must_stay});
        continue;
      }
    }
    later.push_back(move);
    awaited.Add(*cluster_.NodeOf(move.pod));
    if (is_over_limit || HasHardSpread(pod_class)) waiting.insert(pod_class.id);
  }
  return later;
}

std::vector<MissedMove> Replay::Play(std::vector<WantedMove> moves, uint64_t draw) {
  const Instant started = Clock::now();
  const size_t count = moves.size();
  draw_ = draw;
  const auto play = [&](std::vector<WantedMove> left) {
    std::vector<MissedMove> missed;
    while (!left.empty()) {
      left = PlayWave(left, missed);
      if (!left.empty()) planner_.plan().EndWave();
      if (goal_.pass().IsCancelled()) break;
    }
    return missed;
  };
  std::vector<MissedMove> missed = play(std::move(moves));

  std::vector<WantedMove> anywhere;
  for (const MissedMove& each : missed) {
    if (each.move.to && !each.must_stay) anywhere.push_back({each.move.pod});
  }
  if (!anywhere.empty()) planner_.plan().EndWave();
  FlatMap<PodId, std::optional<std::string>> refusals;
  for (const WantedMove& move : anywhere) refusals[move.pod] = std::nullopt;
  for (MissedMove& each : play(std::move(anywhere))) refusals[each.move.pod] = std::move(each.refusal);
  for (MissedMove& each : missed) {
    if (auto* refusal = FindOrNull(refusals, each.move.pod)) each.refusal = std::move(*refusal);
  }
  meter_.CountChecks(count, Clock::now() - started);
  return missed;
}

void Replay::Repeat(std::span<const WantedMove> moves) {
  draw_ = 0;
  FindLingering();
  for (const WantedMove& move : moves) {
    if (move.wave != planner_.plan().wave()) {
      planner_.plan().EndWave();
      FindLingering();
    }
    Make(move);
  }
}

std::vector<WantedMove> Replay::Made(size_t first) const {
  std::vector<WantedMove> made;
  for (const PlannedMove& each : planner_.plan().moves().subspan(first))
    made.push_back({each.pod, cluster_.nodes().Find(each.move.to), each.move.wave});
  return made;
}

void Replay::SetCordoned(const NodeMask& nodes, bool is_cordoned) {
  const Taint& taint = CordonTaint();
  Trial trial(cluster_);
  for (const NodeId id : nodes) {
    Node node = cluster_.nodes()[id];
    node.cordoned = is_cordoned;
    std::erase(node.taints, taint);
    if (is_cordoned) node.taints.push_back(taint);
    trial.SetNode(std::move(node));
  }
  trial.Commit();
}

}  // namespace stowage
