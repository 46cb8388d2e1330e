#include "rebalance/optimize/room_searcher.h"

#include <algorithm>
#include <iterator>
#include <ranges>

#include "base/text.h"

namespace stowage {

RoomSearcher::RoomSearcher(SearchGoal& goal, MovePlanner& planner, const MakeRoomArgs& args)
    : Searcher(goal, planner, args),
      room_(goal),
      args_(args),
      named_(args.pods.begin(), args.pods.end()),
      queue_(ReadQueue(scheduler_, [this](PodId pod) { return IsWanted(pod); })) {
  for (const Waiter& waiter : queue_.waiters) {
    if (std::ranges::none_of(waiter.pods, [&](PodId pod) { return IsWanted(pod); })) continue;
    wanted_.push_back(&waiter);
    if (waiter.topology.empty()) continue;
    const std::vector<NodeMask> domains = DomainsFor(waiter);
    for (const PodId pod : waiter.pods) Confine(pod, domains.empty() ? cluster_.nodes().None() : domains[0]);
  }
  WeighPriorities();
}

bool RoomSearcher::IsWanted(PodId pod) const {
  return args_.scope.Covers(cluster_.pod(pod)) && (named_.empty() || named_.contains(cluster_.pod(pod).meta.Key()));
}

// Values must stay exact in a double, so where there are very many priorities, the lowest count as one.
void RoomSearcher::WeighPriorities() {
  constexpr double kMostValue = 1e13;
  std::map<int64_t, int64_t> pods;
  int64_t lower = 0;
  for (const Waiter* waiter : wanted_) {
    pods[waiter->priority] += std::ssize(waiter->pods);
    lower += std::ssize(waiter->pods);
  }
  double range = 1;
  auto tier = pods.rbegin();
  for (; tier != pods.rend() && range * static_cast<double>((tier->second + 1) * (lower + 1)) < kMostValue; ++tier) {
    range *= static_cast<double>(tier->second + 1);
    lower -= tier->second;
  }
  int64_t total = 0;
  for (const auto& [priority, count] : pods) {
    weights_[priority] = tier != pods.rend() && priority <= tier->first ? 1 : total + 1;
    total += count * weights_[priority];
  }
}

std::string RoomSearcher::Describe(int64_t value) const {
  int64_t pods = 0;
  for (const auto& [priority, weight] : std::views::reverse(weights_)) {
    pods += value / weight;
    value %= weight;
  }
  return Counted(static_cast<size_t>(pods), "pod");
}

std::unique_ptr<search::Objective> RoomSearcher::MakeObjective() {
  std::vector<PodId> pending;
  for (const Waiter* waiter : wanted_) pending.insert(pending.end(), waiter->pods.begin(), waiter->pods.end());
  BuildModel(pending, 0);
  candidates_.clear();
  std::vector<search::GroupPrize> prizes;
  for (const Waiter* waiter : wanted_) {
    if (!std::ranges::all_of(waiter->pods, [&](PodId pod) { return model_->PossibleFor(pod).Any(); })) continue;
    candidates_.push_back(waiter);
    search::GroupPrize& prize = prizes.emplace_back(search::GroupPrize{.value = ValueOf(*waiter)});
    for (const PodId pod : waiter->pods) prize.pods.push_back(*model_->ShapeOf(pod));
    if (const Setback* setback = FindOrNull(setbacks_, waiter))
      prize.pods.insert(prize.pods.end(), setback->spare_places, *model_->ShapeOf(waiter->pods.back()));
  }
  if (!bound_) {
    const search::Problem loose = model_->WithoutPrecautions();
    bound_ = search::Relax(*search::AdmitPods(loose, prizes)).bound;
  }
  return search::AdmitPods(model_->problem(), std::move(prizes));
}

void RoomSearcher::Try(const search::Solution& solution) {
  // Of pods that are alike, those that have waited longest get the places.
  FlatMap<search::ShapeId, std::vector<PodId>> waiting;
  for (const Waiter* waiter : std::views::reverse(candidates_)) {
    for (const PodId pod : std::views::reverse(waiter->pods)) waiting[*model_->ShapeOf(pod)].push_back(pod);
  }
  Proposal proposal{model_->MovesOf(solution.steps)};
  for (const search::Step& step : solution.steps) {
    if (step.from != search::kNowhere) continue;
    if (std::vector<PodId>& pods = waiting[step.shape]; pods.empty()) {
      proposal.spare_places.push_back(step.to);
    } else {
      proposal.places[pods.back()] = step.to;
      pods.pop_back();
    }
  }
  Judge(std::move(proposal), steers_);
}

std::vector<MissedMove> RoomSearcher::PlayMoves(std::vector<WantedMove> moves, uint64_t draw) {
  if (steers_) return replay_.Play(std::move(moves));
  NodeMask closed = room_.closed();
  for (WantedMove& move : moves) {
    closed.Add(*cluster_.NodeOf(move.pod));
    move.to.reset();
  }
  const NodeMask cordons = args_.may_cordon ? closed - cluster_.nodes().cordoned() : cluster_.nodes().None();
  room_.Close(std::move(closed));
  replay_.SetCordoned(cordons, true);
  std::vector<MissedMove> missed = replay_.Play(std::move(moves), draw);
  replay_.SetCordoned(cordons, false);
  return missed;
}

int64_t RoomSearcher::Play(const Proposal& proposal, uint64_t draw) {
  BeginAttempt();
  room_.Close(cluster_.nodes().None());
  missed_ = PlayMoves(proposal.moves, draw);
  const Instant started = Clock::now();
  Admit(proposal.places);
  meter_.CountChecks(admitted_.size(), Clock::now() - started);
  int64_t value = 0;
  for (const Waiter* waiter : admitted_) value += ValueOf(*waiter);
  return value;
}

void RoomSearcher::Admit(const FlatMap<PodId, NodeId>& places) {
  Trial trial(cluster_);
  admitted_.clear();
  std::vector<const Waiter*> rest;
  if (steers_) {
    rest = wanted_;
    for (size_t before = 0; before != rest.size();) {
      before = rest.size();
      std::erase_if(rest, [&](const Waiter* waiter) {
        NodeMask nodes = cluster_.nodes().None();
        for (const PodId pod : waiter->pods) {
          if (const NodeId* node = FindOrNull(places, pod)) nodes.Add(*node);
        }
        if (nodes.None() || !PlaceWaiter(scheduler_, trial, *waiter, std::move(nodes))) return false;
        admitted_.push_back(waiter);
        return true;
      });
    }
  } else {
    // Another scheduler gives the room to whoever is next, and a manifest's pods do not exist yet.
    for (const Waiter& waiter : queue_.waiters) rest.push_back(&waiter);
    std::ranges::stable_partition(rest,
                                  [&](const Waiter* each) { return !cluster_.pod(each->pods[0]).meta.IsManifest(); });
  }
  for (const Waiter* waiter : PlaceWaiters(scheduler_, trial, std::move(rest))) {
    if (std::ranges::binary_search(wanted_, waiter)) admitted_.push_back(waiter);
  }
  trial.Commit();
}

// An emptied node scores best, so a pod that is earlier in the queue goes there even if it has room elsewhere.
void RoomSearcher::NoteSetbacks(const Proposal& proposal) {
  FlatMap<NodeId, PodId> rivals;
  for (const Waiter& waiter : queue_.waiters) {
    for (const PodId pod : waiter.pods) {
      if (const std::optional<NodeId> node = cluster_.NodeOf(pod)) rivals.try_emplace(*node, pod);
    }
  }
  const auto refused = std::ranges::find_if(missed_, [](const MissedMove& each) { return each.refusal.has_value(); });
  for (const Waiter* waiter : candidates_) {
    if (IsPlaced(*waiter) || !proposal.places.contains(waiter->pods[0])) continue;
    std::vector<NodeId> taken = proposal.spare_places;
    for (const PodId pod : waiter->pods) {
      if (const NodeId* node = FindOrNull(proposal.places, pod)) taken.push_back(*node);
    }
    std::erase_if(taken, [&](NodeId node) { return !rivals.contains(node); });
    Setback& setback = setbacks_[waiter];
    if (refused != missed_.end() && setback.reason.empty()) {
      setback.reason = fmt::format("{} cannot be moved out of the way: {}", cluster_.pod(refused->move.pod).meta.Key(),
                                   *refused->refusal);
    }
    if (refused != missed_.end() || taken.empty()) continue;
    setback.reason =
        fmt::format("{} is Pending too, and would take the room first", cluster_.pod(rivals.at(taken[0])).meta.Key());
    // Among many single pods, one that takes another's place is no loss.
    if (taken.size() > setback.spare_places && (waiter->pods.size() > 1 || candidates_.size() == 1)) {
      setback.spare_places = taken.size();
      has_new_lessons_ = has_misled_ = true;
    }
  }
}

void RoomSearcher::Judge(Proposal proposal, bool learns) {
  for (bool is_first = true;; is_first = learns = false) {
    int64_t value = Play(proposal);
    if (is_first && !steers_) NoteSetbacks(proposal);
    const std::vector<const Waiter*> hopeful = admitted_;
    bool is_whole = missed_.empty();
    NodeMask served = cluster_.nodes().None();
    for (const Waiter* waiter : admitted_) {
      for (const PodId pod : waiter->pods) served.Add(*cluster_.NodeOf(pod));
    }
    if (learns) Learn(missed_);
    for (const auto& [pod, node] : proposal.places) {
      if (cluster_.NodeOf(pod)) continue;
      is_whole = false;
      if (learns) Bar(pod, node);
    }
    FlatSet<PodId> stuck;
    for (const MissedMove& each : missed_) {
      if (each.refusal) stuck.insert(each.move.pod);
    }

    // A predicted plan must hold however the scheduler breaks ties. The last play is the one that is shown.
    const uint64_t draws = steers_ || !stuck.empty() ? 0 : DrawsNeeded();
    bool holds = steers_ || stuck.empty();
    for (uint64_t draw = 1; draws > 0 && holds && draw <= draws + 1; ++draw)
      holds = Play(proposal, draw % (draws + 1)) >= value && missed_.empty();
    if (draws > 0 && !holds) {
      for (const Waiter* waiter : hopeful) setbacks_[waiter].reason = "the room depends on how it breaks ties";
    }
    if (holds && OfferAttempt(value)) best_proposal_ = proposal;
    if (is_whole && steers_) return;

    EndAttempt();
    const size_t before = proposal.moves.size();
    std::erase_if(proposal.moves, [&](const WantedMove& move) { return stuck.contains(move.pod); });
    DropIdleMoves(proposal.moves, std::move(served));
    if (proposal.moves.size() == before) return;
  }
}

// They can be why a plan has more moves than its own pods seem to need.
void RoomSearcher::NoteOtherPods() {
  std::vector<PodId> others;
  for (const Waiter& waiter : queue_.waiters) {
    if (std::ranges::binary_search(wanted_, &waiter)) continue;
    std::ranges::copy_if(waiter.pods, std::back_inserter(others),
                         [&](PodId pod) { return cluster_.NodeOf(pod).has_value(); });
  }
  if (others.empty() || admitted_.empty()) return;
  std::ranges::stable_partition(others, [&](PodId pod) { return room_.closed().Has(*cluster_.NodeOf(pod)); });
  planner_.plan().Note(fmt::format("The plan and the pools' figures allow for {} that would get a node too, {} {}.",
                                   Counted(others.size(), "other Pending pod"),
                                   others.size() > 1 ? "such as" : "namely", cluster_.pod(others[0]).meta.Key()));
}

RoomOutcome RoomSearcher::Outcome() {
  RoomOutcome outcome{.end = HowItEnded(best_.value >= *bound_ && (best_.moves == 0 || !model_->takes_precautions()))};
  auto waiting = std::make_shared<std::vector<std::string>>();
  bool has_manifest = false;
  for (const Waiter* waiter : admitted_) {
    for (const PodId pod : waiter->pods) {
      waiting->push_back(cluster_.pod(pod).meta.Key());
      has_manifest = has_manifest || cluster_.pod(pod).meta.IsManifest();
      outcome.admitted.push_back(
          {waiting->back(), cluster_.nodes().NameOf(*cluster_.NodeOf(pod)), cluster_.AllocationOf(pod)});
    }
  }
  if (has_manifest) waiting->clear();
  const auto closed = std::make_shared<const std::vector<std::string>>(NamesOfNodes(cluster_, room_.closed()));
  for (PlannedMove& planned : AttemptedMoves()) {
    planned.move.conditions.closed_nodes = closed;
    planned.move.conditions.waiting_pods = waiting;
  }

  FlatMap<ClassId, std::string> reasons;
  for (const Waiter* waiter : wanted_) {
    if (IsPlaced(*waiter)) continue;
    const auto [entry, is_new] = reasons.try_emplace(cluster_.ClassOf(waiter->pods[0]).id);
    if (is_new) {
      entry->second = (std::ranges::binary_search(candidates_, waiter) ? "no moves were found that make room: "
                                                                       : "no move could help: ") +
                      WhyUnplaced(scheduler_, *waiter);
      if (const Setback* setback = FindOrNull(setbacks_, waiter); setback && !setback->reason.empty()) {
        entry->second += fmt::format(" With another scheduler, {}", setback->reason);
        if (!entry->second.ends_with('.')) entry->second += '.';
      }
    }
    for (const PodId pod : waiter->pods) outcome.left.push_back({cluster_.pod(pod).meta.Key(), entry->second});
  }
  for (const auto& [pod, reason] : queue_.skipped) {
    if (IsWanted(pod)) outcome.left.push_back({cluster_.pod(pod).meta.Key(), reason});
  }
  return outcome;
}

RoomOutcome RoomSearcher::Run() {
  constexpr double kShareForHint = 0.25;
  constexpr double kShareForSearch = 0.97;
  constexpr uint64_t kMostRounds = 6;
  Judge({}, false);
  const bool needs_room = admitted_.size() < wanted_.size();
  if (needs_room) {
    SearchCompactModel(steers_ ? kShareForSearch : kShareForHint);
  } else {
    bound_ = best_.value;
  }
  const bool needs_domain = std::ranges::any_of(wanted_, [](const Waiter* each) { return !each->topology.empty(); });
  const bool knows_more =
      has_misled_ || !steers_ || needs_domain || (needs_room && best_.value < *bound_ && model_->takes_precautions());
  for (uint64_t round = 0; needs_room && knows_more && round < kMostRounds && !IsOutOfTime(); ++round)
    ClearNodes(round);

  if (!IsAtBest()) Play(best_proposal_);
  RoomOutcome outcome = Outcome();
  CommitAttempt();
  NoteOtherPods();
  return outcome;
}

}  // namespace stowage
