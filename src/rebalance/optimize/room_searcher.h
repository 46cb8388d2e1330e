#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "rebalance/optimize/queue.h"
#include "rebalance/optimize/search_goal.h"
#include "rebalance/optimize/searcher.h"
#include "search/random.h"

namespace stowage {

// Finds the moves after which most pending pods fit. One pod is worth more than all those of lower priority.
//
// Where the compact model is not enough, as for single GPU cards or another scheduler's scores, it also clears nodes on
// the real model, for one pod at a time (room_clearing.cc).
class RoomSearcher final : public Searcher {
 public:
  RoomSearcher(SearchGoal& goal, MovePlanner& planner, const MakeRoomArgs& args);

  // Leaves the best plan's moves in the planner, and its pods placed. The outcome has no pools yet.
  RoomOutcome Run();

 private:
  struct Proposal {
    std::vector<WantedMove> moves;
    FlatMap<PodId, NodeId> places;  // Of pending pods. A predicted plan has no say in them.
    std::vector<NodeId> spare_places;
  };
  // Why the moves that should have admitted a waiter did not, beside another scheduler.
  struct Setback {
    std::string reason;
    size_t spare_places = 0;  // Other pending pods take that many of the places that are cleared for it.
  };
  struct Clearing {
    NodeId node{};
    std::vector<PodId> leaving;
  };

  std::unique_ptr<search::Objective> MakeObjective() override;
  void Try(const search::Solution& solution) override;
  std::string Describe(int64_t value) const override;

  bool IsWanted(PodId pod) const;
  void WeighPriorities();
  int64_t ValueOf(const Waiter& waiter) const { return weights_.at(waiter.priority) * std::ssize(waiter.pods); }
  bool IsPlaced(const Waiter& waiter) const { return cluster_.NodeOf(waiter.pods[0]).has_value(); }

  // In a predicted plan, the nodes that they leave are closed from now on.
  std::vector<MissedMove> PlayMoves(std::vector<WantedMove> moves, uint64_t draw = 0);
  // Opens an attempt with the proposal's moves made and `admitted_` placed, and returns its value.
  int64_t Play(const Proposal& proposal, uint64_t draw = 0);
  void Admit(const FlatMap<PodId, NodeId>& places);
  // For a predicted proposal that has just been played.
  void NoteSetbacks(const Proposal& proposal);
  // Offers the proposal, or as much of it as works.
  void Judge(Proposal proposal, bool learns);
  void NoteOtherPods();
  RoomOutcome Outcome();

  // The sets of nodes that the waiter could go to, the roomiest first. There are several if it needs one domain.
  std::vector<NodeMask> DomainsFor(const Waiter& waiter) const;
  // How much of one such pod, or how many of them, the node has room for. `is_emptied` leaves its pods out.
  double PlacesOn(NodeId node, PodId pod, bool is_emptied) const;
  // Round 0 adds to the best proposal, and the others start from nothing.
  void ClearNodes(uint64_t round);
  bool MakeRoomFor(const Waiter& waiter, search::Random& random);
  bool MakeRoomFor(PodId pod, NodeMask nodes, search::Random& random);
  bool PlaceAlone(PodId pod, NodeMask nodes);
  void FindClearings(PodId pod, NodeId node, search::Random& random, std::vector<Clearing>& found);
  bool Clear(PodId pod, const Clearing& clearing);

  SearchGoal& room_;
  const MakeRoomArgs& args_;
  const FlatSet<std::string> named_;
  const PendingQueue queue_;
  std::vector<const Waiter*> wanted_;
  std::vector<const Waiter*> candidates_;  // Those that some node could take, by prize.
  std::map<int64_t, int64_t> weights_;     // Of one pod, by priority.
  std::optional<int64_t> bound_;
  Proposal best_proposal_;
  FlatMap<const Waiter*, Setback> setbacks_;
  // Of the open attempt.
  std::vector<const Waiter*> admitted_;
  std::vector<MissedMove> missed_;
};

}  // namespace stowage
