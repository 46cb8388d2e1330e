#include "live/shadow/shadow_task.h"

#include <algorithm>

#include "kube/log.h"

namespace stowage {
namespace {

constexpr Metric kShadowBinds{"stowage_shadow_binds_total", "Binds of the other scheduler, by our verdict."};
constexpr Metric kShadowDifferences{"stowage_shadow_differences_total",
                                    "Binds that we would not have made, by the plugin that mattered most."};
constexpr Metric kShadowGap{"stowage_shadow_score_gap", "How far a feasible node scored below the best.", 1, 10};

// How far apart two binds may be and still have raced.
constexpr size_t kMostRacingBinds = 256;
constexpr Duration kLongestRace = std::chrono::seconds(3);

}  // namespace

void ShadowTask::Start(Instant now) {
  now_ = now;
  for (const Profile& profile : context_.scheduler.profiles().all()) {
    for (const std::string_view verdict : BindVerdict::kNames)
      context_.metrics.Count(kShadowBinds, {{"profile", profile.name}, {"verdict", verdict}}, 0);
  }
  context_.metrics.Declare(kShadowGap);
  for (const PodId pod : cluster_.AllPods()) AfterPodChange(pod);
}

void ShadowTask::BeforeChange(const Change& change) {
  // What frees room or changes a node must not excuse the binds before it.
  if (change.object.Is<Node>() && events_.Of(change, cluster_) != 0) Conclude();
  const auto* pod = change.object.As<Pod>();
  const std::optional<PodId> id = pod ? cluster_.FindPod(pod->meta.Key()) : std::nullopt;
  if (!id) return;
  if (change.removed) {
    queued_.erase(*id);
    if (cluster_.IsPending(*id)) return;
    Conclude();
    settled_ -= std::erase_if(recent_, [&](const Bind& bind) { return bind.pod == *id; });
  } else if (cluster_.IsPending(*id) && !pod->node_name.empty()) {
    NoteBind(*id, pod->node_name);
  }
}

void ShadowTask::AfterPodChange(PodId id) {
  const Pod& pod = cluster_.pod(id);
  if (!cluster_.IsPending(id)) return;
  cluster_.Nominate(id, cluster_.nodes().Find(pod.status.nominated_node));  // It is the other scheduler's to say.
  if (pod.spec->gates.empty()) queued_.try_emplace(id, ++moment_);
}

void ShadowTask::NoteBind(PodId pod, const std::string& node) {
  // Earlier binds are in the cluster by now, and this one is not yet.
  for (; recent_.size() - settled_ > kMostRacingBinds; ++settled_) Settle(recent_[settled_]);
  const uint64_t* queued = FindOrNull(queued_, pod);
  Bind bind{pod, node, queued ? *queued : moment_, ++moment_, now_};
  queued_.erase(pod);
  BindVerdict verdict = JudgeBind(context_.scheduler, pod, node);
  if (verdict.depends_on_order) {
    bind.held = std::move(verdict);
  } else {
    Record(bind, verdict);
  }
  recent_.push_back(std::move(bind));
}

template <class Precedes>
BindVerdict ShadowTask::JudgeAgain(const Bind& bind, Precedes precedes) {
  Trial trial(cluster_);
  for (const Bind& other : recent_) {
    const bool raced = other.queued < bind.bound && bind.queued < other.bound;
    const bool stays = &other != &bind && (raced ? precedes(other) : other.bound < bind.bound);
    if (!stays && cluster_.NodeOf(other.pod)) trial.Unplace(other.pod);
  }
  return JudgeBind(context_.scheduler, bind.pod, bind.node);
}

void ShadowTask::Settle(Bind& bind) {
  using Kind = BindVerdict::Kind;
  if (!bind.held) return;
  BindVerdict verdict = *std::exchange(bind.held, std::nullopt);
  const auto priority_of = [&](const Bind& each) { return cluster_.pod(each.pod).Priority(); };
  const auto name_of = [&](const Bind& each) {
    return std::tie(cluster_.pod(each.pod).meta.ns, cluster_.pod(each.pod).meta.name);
  };
  const int32_t priority = priority_of(bind);
  // The queue puts priority first, but only among the pods that are in it together. A scheduler that has just started
  // has them in order of name.
  const std::function<bool(const Bind&)> orders[] = {
      [&](const Bind& other) {
        return priority_of(other) == priority ? other.queued < bind.queued : other.bound < bind.bound;
      },
      [&](const Bind& other) { return std::pair(priority, other.queued) < std::pair(priority_of(other), bind.queued); },
      [&](const Bind& other) { return other.queued < bind.queued; },
      [&](const Bind& other) {
        return std::pair(priority, name_of(other)) < std::pair(priority_of(other), name_of(bind));
      },
  };
  // No order excuses a rule that is still broken once all the binds have landed.
  const bool stands =
      verdict.kind == Kind::kRefused && JudgeAgain(bind, [](const Bind&) { return true; }).kind == Kind::kRefused;
  const Kind at_first = verdict.kind;
  for (const auto& order : orders) {
    if (stands || verdict.kind == Kind::kFirst) break;
    if (BindVerdict again = JudgeAgain(bind, std::cref(order)); again.kind < verdict.kind) verdict = std::move(again);
  }
  if (verdict.kind != at_first) ++tally_.reordered;
  Record(bind, verdict);
}

void ShadowTask::Record(const Bind& bind, const BindVerdict& verdict) {
  using Kind = BindVerdict::Kind;
  const Pod& pod = cluster_.pod(bind.pod);
  const std::string key = pod.meta.Key();
  // A label's values must not be for any pod's author to choose.
  const std::string profile =
      context_.scheduler.profiles().Handles(pod.spec->scheduler_name) ? pod.spec->scheduler_name : "";
  tally_.Add(verdict, key, bind.node);
  context_.metrics.Count(kShadowBinds, {{"profile", profile}, {"verdict", verdict.name()}});
  if (!verdict.plugin.empty())
    context_.metrics.Count(kShadowDifferences, {{"plugin", verdict.plugin}, {"verdict", verdict.name()}});
  if (verdict.kind == Kind::kFeasible) context_.metrics.Observe(kShadowGap, {}, verdict.score_gap);
  Log(verdict.kind == Kind::kRefused ? Severity::kWarning : Severity::kDetail, "Judged a bind",
      {{"pod", key},
       {"node", bind.node},
       {"verdict", verdict.name()},
       {"plugin", verdict.plugin},
       {"reason", verdict.reason}});
}

Instant ShadowTask::Tick(Instant now) {
  now_ = now;
  for (; settled_ < recent_.size() && recent_[settled_].seen_at + kLongestRace <= now; ++settled_)
    Settle(recent_[settled_]);
  for (; settled_ > kMostRacingBinds; --settled_) recent_.pop_front();
  return settled_ < recent_.size() ? recent_[settled_].seen_at + kLongestRace : Instant::max();
}

const BindTally& ShadowTask::Conclude() {
  for (; settled_ < recent_.size(); ++settled_) Settle(recent_[settled_]);
  return tally_;
}

}  // namespace stowage
