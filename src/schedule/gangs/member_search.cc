#include "schedule/gangs/member_search.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace stowage {
namespace {

constexpr int64_t kMostMembersSearchedInFull = 8;
constexpr int64_t kMostMembersBacktracked = 64;
constexpr int64_t kStepsOfPartialSearch = 5000;

}  // namespace

MemberSearch::Order MemberSearch::LargestFirst() const {
  Order order;
  order.reserve(part_.shapes.size());
  for (const Demand::Shape& shape : part_.shapes) order.push_back(&shape);
  return order;
}

bool MemberSearch::Meet(Trial& trial, const NodeMask& nodes, const Needs& needs) {
  Order order = LargestFirst();
  // With members to spare, the small ones are the likeliest to make up the number.
  if (order.size() > 1 && needs.total() < Needs::ForAll(cluster_, part_).total()) std::ranges::reverse(order);
  if (TryInOrder(trial, nodes, needs, order, Fit::kBestScore)) return true;
  if (order.empty() || (order.size() == 1 && order[0]->is_local) || !HasEnoughInAll(nodes, needs)) return false;

  // Each shape in turn goes first, and so gets all the room that it can use.
  order = LargestFirst();
  for (int64_t turn = 0; turn < std::min(std::ssize(order), kMostMembersSearchedInFull); ++turn) {
    if (TryInOrder(trial, nodes, needs, order, Fit::kTightest)) return true;
    std::ranges::rotate(order, order.begin() + 1);
  }
  return StartBacktracking(trial, nodes, needs);
}

void MemberSearch::Approach(Trial& trial, const NodeMask& nodes, Needs& needs) {
  Order order = LargestFirst();
  std::ranges::reverse(order);
  PlaceInOrder(trial, nodes, needs, order, Fit::kBestScore);
}

bool MemberSearch::TryInOrder(Trial& trial, const NodeMask& nodes, Needs needs, const Order& order, Fit fit) {
  Trial attempt(trial.cluster());
  PlaceInOrder(attempt, nodes, needs, order, fit);
  if (needs.total() == 0) attempt.Commit();
  return needs.total() == 0;
}

void MemberSearch::PlaceInOrder(Trial& trial, const NodeMask& nodes, Needs& needs, const Order& order, Fit fit) {
  // A member may fit only once another is there, as a worker with affinity to its leader does.
  for (bool may_go_on = true; may_go_on && needs.total() > 0;) {
    const int64_t before = needs.total();
    for (const Demand::Shape* shape : order) {
      for (const PodId pod : shape->pods) {
        if (!needs.Wants(*shape)) break;
        if (cluster_.NodeOf(pod)) continue;
        feasible_ = nodes;
        scheduler_.FindNodesThatFit(pod, feasible_);
        if (feasible_.None()) break;
        NodeId chosen = fit == Fit::kBestScore ? scheduler_.SelectHost(pod, feasible_) : *feasible_.begin();
        if (fit == Fit::kTightest) {
          for (const NodeId node : feasible_) chosen = RoomOn(node, *shape) < RoomOn(chosen, *shape) ? node : chosen;
        }
        scheduler_.Place(trial, pod, chosen);
        needs.Take(*shape);
      }
    }
    may_go_on = needs.total() < before && !std::ranges::all_of(order, &Demand::Shape::is_local);
  }
}

// In members of this shape, summed over its resources.
double MemberSearch::RoomOn(NodeId node, const Demand::Shape& shape) const {
  double room = 0;
  for (const PodResources::Amount& amount : shape.counted) {
    if (amount.resource == ResourceId::kPods || amount.requested == 0) continue;
    room +=
        static_cast<double>(cluster_.resources()[amount.resource].Free(node)) / static_cast<double>(amount.requested);
  }
  return room;
}

// Whether the nodes together have what the most modest choice of members asks for.
bool MemberSearch::HasEnoughInAll(const NodeMask& nodes, const Needs& needs) const {
  return std::ranges::all_of(part_.shapes[0].counted, [&](const PodResources::Amount& counted) {
    std::vector<int64_t> requests;
    for (const Demand::Shape& shape : part_.shapes) {
      const auto own = std::ranges::find(shape.counted, counted.resource, &PodResources::Amount::resource);
      requests.insert(requests.end(), static_cast<size_t>(CountUnplaced(cluster_, shape)),
                      own == shape.counted.end() ? 0 : own->requested);
    }
    if (std::ssize(requests) < needs.total()) return false;
    std::ranges::sort(requests);
    __int128_t free = 0;
    for (const NodeId node : nodes) free += std::max<int64_t>(0, cluster_.resources()[counted.resource].Free(node));
    for (const int64_t request : std::span(requests).first(static_cast<size_t>(needs.total()))) free -= request;
    return free >= 0;
  });
}

bool MemberSearch::StartBacktracking(Trial& trial, const NodeMask& nodes, const Needs& needs) {
  if (needs.total() > kMostMembersBacktracked) return false;
  std::vector<std::vector<PodId>> unplaced(part_.shapes.size());
  std::vector<Choice> choices;
  for (size_t i = 0; i < unplaced.size(); ++i) {
    std::ranges::copy_if(part_.shapes[i].pods, std::back_inserter(unplaced[i]),
                         [&](PodId pod) { return !cluster_.NodeOf(pod); });
    choices.push_back({unplaced[i], nodes});
  }
  const bool is_in_full =
      needs.total() <= kMostMembersSearchedInFull && std::ssize(part_.shapes) <= kMostMembersSearchedInFull;
  const int64_t allowed = steps_ = is_in_full ? shared_steps_ : std::min(shared_steps_, kStepsOfPartialSearch);
  Trial attempt(trial.cluster());
  const bool is_met = Backtrack(needs, std::move(choices));
  attempt.Commit();
  shared_steps_ -= allowed - steps_;
  return is_met;
}

bool MemberSearch::Backtrack(const Needs& needs, std::vector<Choice> choices) {
  if (needs.total() == 0) return true;
  if (steps_ <= 0) return false;
  std::vector<int64_t> supply(choices.size());
  std::optional<size_t> hardest;
  std::vector<NodeId> options;
  for (size_t i = 0; i < choices.size(); ++i) {
    const Demand::Shape& shape = part_.shapes[i];
    if (choices[i].pods.empty() || !needs.Wants(shape)) continue;
    --steps_;
    feasible_ = choices[i].nodes;
    scheduler_.FindNodesThatFit(choices[i].pods[0], feasible_);
    const size_t count = feasible_.Count();
    if (count > 0 || !shape.is_local) supply[i] = std::ssize(choices[i].pods);
    if (count == 0 || (hardest && count >= options.size())) continue;
    hardest = i;
    options.clear();
    for (const NodeId node : feasible_) options.push_back(node);
  }
  if (!hardest || !needs.AreMetBy(part_, supply)) return false;

  const Demand::Shape& shape = part_.shapes[*hardest];
  Choice& choice = choices[*hardest];
  const PodId pod = choice.pods[0];
  choice.pods = choice.pods.subspan(1);
  Needs after = needs;
  after.Take(shape);
  std::ranges::stable_sort(options, {}, [&](NodeId node) { return RoomOn(node, shape); });
  for (const NodeId node : options) {
    Trial attempt(cluster_);
    scheduler_.Place(attempt, pod, node);
    if (Backtrack(after, choices)) {
      attempt.Commit();
      return true;
    }
    if (steps_ <= 0) return false;
    choice.nodes.Remove(node);  // Any other member of its shape would fail there too.
  }
  choice.pods = {};
  return Backtrack(needs, std::move(choices));
}

}  // namespace stowage
