// RoomSearcher's search on the real model.

#include <algorithm>
#include <cmath>

#include "rebalance/optimize/room_searcher.h"

namespace stowage {

double RoomSearcher::PlacesOn(NodeId node, PodId pod, bool is_emptied) const {
  double places = std::numeric_limits<double>::max();
  for (const PodResources::Amount& amount : cluster_.ClassOf(pod).resources.amounts) {
    const ResourceColumn& column = cluster_.resources()[amount.resource];
    // A plugin may count a resource that the node does not list.
    if (amount.requested == 0 || column.Allocatable(node) == 0) continue;
    const int64_t room = is_emptied ? column.Allocatable(node) : std::max<int64_t>(0, column.Free(node));
    places = std::min(places, static_cast<double>(room) / static_cast<double>(amount.requested));
  }
  return std::min(places, 1e6);
}

std::vector<NodeMask> RoomSearcher::DomainsFor(const Waiter& waiter) const {
  if (waiter.topology.empty()) return {cluster_.nodes().all()};
  struct Candidate {
    NodeMask nodes;
    double places = 0;
    double places_if_emptied = 0;
  };
  const PodId pod = waiter.pods[0];
  NodeMask usable = cluster_.nodes().ready();
  for (const Rejection& rejection : scheduler_.Diagnose(pod).rejections) {
    if (rejection.resolvable_by == ResolvableBy::kNothing) usable -= rejection.nodes;
  }
  std::map<std::string_view, Candidate> by_value;
  for (const NodeId node : cluster_.nodes().ready()) {
    const std::string* value = cluster_.nodes()[node].meta.labels.Find(waiter.topology);
    if (!value) continue;
    Candidate& domain = by_value.try_emplace(*value, Candidate{cluster_.nodes().None()}).first->second;
    domain.nodes.Add(node);
    if (!usable.Has(node)) continue;
    domain.places += PlacesOn(node, pod, false);
    domain.places_if_emptied += std::floor(PlacesOn(node, pod, true));
  }
  std::vector<Candidate> ranked;
  ranked.reserve(by_value.size());
  for (auto& [value, domain] : by_value) ranked.push_back(std::move(domain));
  std::ranges::stable_sort(ranked, std::greater(), [&](const Candidate& each) {
    return std::pair(each.places_if_emptied >= static_cast<double>(waiter.pods.size()), each.places);
  });
  std::vector<NodeMask> domains;
  domains.reserve(ranked.size());
  for (Candidate& each : ranked) domains.push_back(std::move(each.nodes));
  return domains;
}

bool RoomSearcher::PlaceAlone(PodId pod, NodeMask nodes) {
  scheduler_.FindNodesThatFit(pod, nodes);
  if (nodes.None()) return false;
  Trial trial(cluster_);
  scheduler_.Place(trial, pod, scheduler_.SelectHost(pod, nodes));
  trial.Commit();
  return true;
}

// Takes off every pod that can move, and puts back each that the pending pod can live with, in a few orders.
void RoomSearcher::FindClearings(PodId pod, NodeId node, search::Random& random, std::vector<Clearing>& found) {
  std::vector<PodId> residents = model_->MovableOn(node);
  std::erase_if(residents, [&](PodId each) { return !cluster_.NodeOf(each); });
  std::ranges::stable_sort(residents, std::greater(), [&](PodId each) { return PlacesOn(node, each, true); });
  const auto fits = [&] {
    NodeMask only = cluster_.nodes().Only(node);
    scheduler_.FindNodesThatFit(pod, only);
    return only.Any();
  };
  const auto first = std::ssize(found);
  for (int order = 0; order < 3 && !residents.empty(); ++order) {
    if (order == 1) std::ranges::reverse(residents);
    if (order == 2) random.Shuffle(residents);
    Trial trial(cluster_);
    std::vector<TerminatingPod> off;
    off.reserve(residents.size());
    for (const PodId each : residents) off.push_back(TerminatingPod::TakeOff(trial, each));
    if (!fits()) return;
    std::vector<PodId> leaving;
    for (const TerminatingPod& each : off) {
      trial.Place(each.pod, node, each.allocation);
      if (fits()) continue;
      trial.Unplace(each.pod);
      leaving.push_back(each.pod);
    }
    std::ranges::sort(leaving);
    if (std::ranges::find(found.begin() + first, found.end(), leaving, &Clearing::leaving) == found.end())
      found.push_back({node, std::move(leaving)});
  }
}

bool RoomSearcher::Clear(PodId pod, const Clearing& clearing) {
  if (std::cmp_greater(AttemptedMoves().size() + clearing.leaving.size(), max_moves_)) return false;
  const NodeMask closed = room_.closed();
  PlanBuilder::Savepoint savepoint(planner_.plan());
  std::vector<WantedMove> moves;
  moves.reserve(clearing.leaving.size());
  for (const PodId each : clearing.leaving) moves.push_back({each});
  std::vector<MissedMove> missed = PlayMoves(std::move(moves));
  if (steers_ && !missed.empty()) {
    // A pod that no other node takes may yet get other devices on its own.
    moves = {};
    for (const MissedMove& each : missed) moves.push_back({each.move.pod, clearing.node});
    missed = PlayMoves(std::move(moves));
  }
  if (!missed.empty() || !PlaceAlone(pod, cluster_.nodes().Only(clearing.node))) {
    room_.Close(closed);
    return false;
  }
  savepoint.Commit();
  return true;
}

bool RoomSearcher::MakeRoomFor(PodId pod, NodeMask nodes, search::Random& random) {
  constexpr size_t kBatch = 32;
  constexpr double kNoise = 0.1;
  if (PlaceAlone(pod, nodes)) return true;
  nodes &= model_->PossibleFor(pod);
  if (!steers_) nodes -= goal_.pass().progress().filled();  // Its cordon would come before those landings.
  std::vector<std::pair<double, NodeId>> nearest;
  for (const NodeId node : nodes)
    nearest.emplace_back(kNoise * random.Fraction() - std::min(1.0, PlacesOn(node, pod, false)), node);
  std::ranges::sort(nearest);
  for (size_t first = 0; first < nearest.size() && !IsOutOfTime(); first += kBatch) {
    const size_t count = std::min(kBatch, nearest.size() - first);
    std::vector<Clearing> clearings;
    for (const auto& [rank, node] : std::span(nearest).subspan(first, count))
      FindClearings(pod, node, random, clearings);
    meter_.CountIterations(static_cast<int64_t>(count));
    std::ranges::stable_sort(clearings, {}, [](const Clearing& each) { return each.leaving.size(); });
    for (const Clearing& clearing : clearings) {
      if (Clear(pod, clearing)) return true;
    }
  }
  return false;
}

bool RoomSearcher::MakeRoomFor(const Waiter& waiter, search::Random& random) {
  const NodeMask closed = room_.closed();
  for (const NodeMask& domain : DomainsFor(waiter)) {
    PlanBuilder::Savepoint savepoint(planner_.plan());
    if (std::ranges::all_of(waiter.pods, [&](PodId pod) { return MakeRoomFor(pod, domain, random); })) {
      savepoint.Commit();
      return true;
    }
    room_.Close(closed);
  }
  return false;
}

void RoomSearcher::ClearNodes(uint64_t round) {
  search::Random random(MixHash(goal_.pass().options().search.seed, round));
  if (round == 0) {
    Play(best_proposal_);
  } else {
    BeginAttempt();
    room_.Close(cluster_.nodes().None());
  }
  // More small pods than large ones fit. Later rounds try other orders.
  std::vector<std::tuple<int64_t, double, const Waiter*>> order;
  for (const Waiter* waiter : candidates_) {
    const double places = PlacesOn(*model_->PossibleFor(waiter->pods[0]).begin(), waiter->pods[0], true);
    order.emplace_back(-waiter->priority, round < 2 ? -places : random.Fraction(), waiter);
  }
  std::ranges::sort(order);

  Proposal proposal;
  FlatSet<ClassId> hopeless;
  for (const auto& [priority, rank, waiter] : order) {
    const ClassId id = cluster_.ClassOf(waiter->pods[0]).id;
    const bool may_try = !hopeless.contains(id) && meter_.Used(3 * AttemptedMoves().size() + best_.moves) < 1;
    if (!IsPlaced(*waiter) && may_try && !MakeRoomFor(*waiter, random)) hopeless.insert(id);
    for (const PodId pod : waiter->pods) {
      if (IsPlaced(*waiter)) proposal.places[pod] = *cluster_.NodeOf(pod);
    }
  }
  proposal.moves = Made();
  Judge(std::move(proposal), false);
  ReportProgress(best_);
}

}  // namespace stowage
