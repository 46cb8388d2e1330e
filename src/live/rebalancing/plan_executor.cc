#include "live/rebalancing/plan_executor.h"

#include <algorithm>
#include <span>
#include <utility>

#include "base/text.h"

namespace stowage {

using namespace std::chrono_literals;

constexpr int kMostEvictionFailures = 3;

PlanExecutor::PlanExecutor(Scheduler& scheduler, const Policy& policy, PlanOptions options, Plan plan, Instant started,
                           Duration wave_timeout, Listener listener)
    : scheduler_(scheduler),
      options_(std::move(options)),
      started_(started),
      started_at_(options_.now),
      wave_timeout_(wave_timeout),
      listener_(std::move(listener)),
      check_(scheduler, policy, options_),
      replacements_(scheduler, options_.mode == PlanMode::kSteered),
      room_holds_(scheduler.cluster()),
      result_{.plan = std::move(plan)} {
  StartPlan({.moves = result_.plan.moves, .room = result_.plan.room});
}

const Move* PlanExecutor::Advance(Instant now) {
  has_more_ = false;
  if (done_ || awaits_reply_ || needs_plan_) return nullptr;
  // A pass can outlast the usage that it began with.
  options_.now = started_at_ + std::chrono::floor<std::chrono::seconds>(now - started_);
  replacements_.ReleaseStaleHolds(now);
  HoldRoom();
  for (bool has_checked = false; !done_ && !needs_plan_ && now >= retry_at_ && !AwaitsLanding(now);) {
    if (WaveIsOver()) {
      if (!SettleWave(now)) break;
    } else if (std::exchange(has_checked, true)) {
      has_more_ = true;
      break;
    } else if (CheckNextMove(now)) {
      awaits_reply_ = true;
      return &result_.moves.back().move;
    }
  }
  return nullptr;
}

// A StatefulSet's replacement comes only after the grace period, so the wait is short, and later checks count on it.
bool PlanExecutor::AwaitsLanding(Instant now) const {
  constexpr auto kTimeToLand = 2s;
  if (replacements_.expected().empty()) return false;
  const Replacements::PendingReplacement& latest = replacements_.expected().back();
  return !latest.settled && latest.landed.empty() && now < last_eviction_ + kTimeToLand;
}

bool PlanExecutor::WaveIsOver() const { return missed_ || next_ == moves_.size() || moves_[next_].wave != wave_; }

bool PlanExecutor::SettleWave(Instant now) {
  const bool plan_is_over = missed_ || next_ == moves_.size();
  const bool is_late = now >= last_eviction_ + wave_timeout_;
  if (!replacements_.AllSettled()) {
    if (!is_late) return false;
    NameSet late;
    for (const Replacements::PendingReplacement& expected : replacements_.expected()) {
      if (!expected.settled) late.insert(expected.move.workload);
    }
    troubled_.insert(late.begin(), late.end());
    Stop(fmt::format("no ready replacement came within {:.0f}s for {}", Seconds(wave_timeout_), Join(late, ", ")));
    return false;
  }
  const bool needs_their_room = !plan_is_over || (diverged_ && !keeps_to_plan_) || !room_holds_.empty();
  if (needs_their_room && !is_late && replacements_.AnyLingers(now)) return false;
  replacements_.Clear();
  if (plan_is_over) {
    EndPlan();
  } else {
    wave_ = moves_[next_].wave;
  }
  return true;
}

void PlanExecutor::EndPlan() {
  constexpr int kMostPlans = 10;
  const size_t made = options_.recent.made.size();
  room_holds_.HandOver();
  if (failures_in_a_row_ >= kMostEvictionFailures)
    return Stop(last_failure_, Error{.message = last_failure_, .kind = Error::Kind::kUnreachable});
  if (keeps_to_plan_) return Stop({});
  const bool has_evicted = made > made_before_plan_;
  if (options_.mode == PlanMode::kUnverified ? made > 0 || !refused_ : !diverged_ || (!has_evicted && !refused_))
    return Stop({});
  // A refusal rules its pod out for the pass, so the plans that follow refusals come to an end by themselves.
  if (!refused_ && plans_++ == kMostPlans)
    return Stop(fmt::format("the cluster still differs from the plan after {} plans", kMostPlans));
  if (has_evicted) waves_before_ += wave_;
  made_before_plan_ = made;
  needs_plan_ = true;
}

void PlanExecutor::TakePrometheusSamples(PlanOptions planned_with) {
  options_.prometheus = std::move(planned_with.prometheus);
  options_.prometheus_asked = planned_with.prometheus_asked;
}

void PlanExecutor::OnPlan(Result<Plan> plan) {
  needs_plan_ = false;
  if (!plan) return Stop(plan.error().message, plan.error());
  StartPlan(std::move(*plan));
}

// A node that a replacement is still to enter cannot be held, since the replacement would be kept out too.
void PlanExecutor::HoldRoom() {
  if (room_holds_.empty()) return;
  NameSet entered;
  for (const Move& move : std::span(moves_).subspan(next_)) entered.insert(move.to);
  for (const Replacements::PendingReplacement& expected : replacements_.expected()) {
    if (expected.landed.empty()) entered.insert(expected.move.to);
  }
  room_holds_.HoldAllBut(entered);
}

void PlanExecutor::StartPlan(Plan plan) {
  if (plan.room && !plan.moves.empty() && options_.mode == PlanMode::kSteered) room_holds_.Expect(*plan.room);
  for (const Move& dropped : std::span(moves_).subspan(next_)) check_.CountUpcoming(dropped, -1);
  moves_ = std::move(plan.moves);
  for (const Move& move : moves_) check_.CountUpcoming(move, 1);
  next_ = 0;
  wave_ = 1;
  diverged_ = missed_ = refused_ = false;
}

bool PlanExecutor::CheckNextMove(Instant now) {
  Move move = moves_[next_];
  Result<MoveCheck::Verdict> verdict = [&] {
    Trial trial(scheduler_.cluster());
    replacements_.PlaceExpected(trial);
    return check_.Check(move);
  }();
  if (!verdict) {
    Stop(verdict.error().message, verdict.error());
    return false;
  }
  if (verdict->may_pass && IsPatient(now)) return false;

  move.wave += waves_before_;
  if (!verdict->refusal.empty()) {
    result_.moves.push_back({std::move(move)});
    GiveUp(MoveResult::Outcome::kSkipped, std::move(verdict->refusal));
    return false;
  }
  move.awaits_node = verdict->awaits_node;
  move.to = verdict->node ? scheduler_.cluster().nodes().NameOf(*verdict->node) : std::string();
  move.other_landings = verdict->node ? verdict->possible.Count() - 1 : 0;
  diverged_ = diverged_ || move.to != moves_[next_].to;
  if (options_.mode != PlanMode::kUnverified)
    replacements_.Expect(result_.moves.size(), move, std::move(*verdict), now);
  result_.moves.push_back({std::move(move)});
  return true;
}

// A budget's status trails its pods by a moment.
bool PlanExecutor::IsPatient(Instant now) {
  constexpr auto kPatience = 10s;
  const std::string& workload = moves_[next_].workload;
  if (options_.mode == PlanMode::kUnverified || options_.recent.backed_off.contains(workload)) return false;
  if (!patient_until_) patient_until_ = now + std::min<Duration>(kPatience, wave_timeout_);
  if (now < *patient_until_) {
    retry_at_ = now + 250ms;
    return true;
  }
  if (!workload.empty()) options_.recent.backed_off.emplace(workload, "its workload cannot spare a pod just now");
  return false;
}

void PlanExecutor::OnReply(const Response& reply, Instant now) {
  awaits_reply_ = false;
  if (reply.ok()) {
    const MoveResult& result = result_.moves.back();
    Move& made = options_.recent.made.emplace_back(result.move);
    if (!result.landed.empty()) made.to = result.landed;
    check_.OnEviction(made);
    last_eviction_ = now;
    failures_in_a_row_ = 0;
    listener_({result.move});
    if (!result.landed.empty()) listener_(result);
    return FinishMove();
  }
  if (options_.mode != PlanMode::kUnverified) replacements_.Cancel();
  if (reply.StoppedByAdmission()) return OnRefusal(reply);  // Its status may be any, and means nothing.
  if (reply.status == Response::kThrottled && IsPatient(now)) return result_.moves.pop_back();
  if (reply.SaysObjectIsMissing() || reply.status == Response::kConflict) {
    return GiveUp(MoveResult::Outcome::kSkipped, "it has gone already");
  }
  OnRefusal(reply);
}

void PlanExecutor::OnRefusal(const Response& reply) {
  const Move move = result_.moves.back().move;
  refused_ = true;
  options_.recent.backed_off.emplace(move.pod, "its eviction was refused");
  GiveUp(MoveResult::Outcome::kRefused, reply.Describe());
  if (reply.StoppedByAdmission() || reply.status == Response::kThrottled) return;

  last_failure_ = "evictions fail: " + reply.Describe();
  ++failures_in_a_row_;
  // A failed eviction may have been stored all the same, so a workload is risked only so often.
  if (!move.workload.empty() && ++failures_by_workload_[move.workload] >= kMostEvictionFailures)
    options_.recent.backed_off.emplace(move.workload, "evictions of its workload keep failing");
  if (reply.status != Response::kNone) return;
  // With no reply nothing is known that the next move could rest on. The next pass starts with another pod.
  troubled_.insert(move.workload.empty() ? move.pod : move.workload);
  Stop(last_failure_, Error{.message = last_failure_, .kind = Error::Kind::kUnreachable});
}

void PlanExecutor::GiveUp(MoveResult::Outcome outcome, std::string reason) {
  MoveResult& result = result_.moves.back();
  result = {.move = std::move(result.move), .outcome = outcome, .reason = std::move(reason)};
  diverged_ = true;
  listener_(result);
  FinishMove();
}

void PlanExecutor::FinishMove() {
  check_.CountUpcoming(moves_[next_++], -1);
  patient_until_.reset();
}

void PlanExecutor::OnPodChange(PodId pod, bool is_new) {
  const Replacements::PendingReplacement* expected = replacements_.OnPodChange(pod, is_new);
  if (!expected) return;
  MoveResult& result = result_.moves[expected->result];
  result.landed = expected->landed;
  result.outcome = expected->missed ? MoveResult::Outcome::kMissed : MoveResult::Outcome::kLanded;
  diverged_ = diverged_ || expected->landed != expected->move.to;
  options_.recent.backed_off.emplace(expected->replacement, "it has only just been moved");
  if (expected->missed) {
    missed_ = !keeps_to_plan_;
    troubled_.insert(expected->move.workload);
    options_.recent.backed_off.emplace(expected->move.workload,
                                       "its workload's last replacement did not land as foreseen");
  }
  std::vector<Move>& evicted = options_.recent.made;
  const auto made = std::ranges::find(evicted.rbegin(), evicted.rend(), expected->move.uid, &Move::uid);
  if (made == evicted.rend()) return;  // The reply to its eviction is still on its way.
  if (made->to != expected->landed) check_.OnLandingElsewhere(*made, expected->landed);
  made->to = expected->landed;
  listener_(result);
}

void PlanExecutor::Stop(std::string why, std::optional<Error> error) {
  result_.stopped = std::move(why);
  result_.error = std::move(error);
  done_ = true;
  room_holds_.HandOver();
  replacements_.Clear();
}

}  // namespace stowage
