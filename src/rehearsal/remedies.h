#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "rehearsal/rehearsal.h"

// Finds fixes by playing the whole rehearsal again with each, so that every one that is offered has been seen to work.
namespace stowage {

struct Remedy {
  std::string kind;  // For programs: "quota", "strategy", "request", "nodes" and the like.
  std::string summary;
};

// Makes a sentence of `action`.
Remedy MakeRemedy(std::string kind, std::string action);

// What is different in one such replay.
struct Amendment {
  std::vector<Object> policies;         // Quotas and budgets, in place of those of their names.
  std::vector<NodeId> new_nodes;        // A node like each of these joins first.
  std::function<void(Workload&)> edit;  // For the workload that is to be helped.
  bool out_of_service = false;          // Lost nodes are tainted so.
  bool force = false;                   // A drain evicts bare pods too.
};

// One workload that does not get what it wants.
struct Trouble {
  // `is_solved` says whether the workload now does.
  using Inspect = std::function<void(Rehearsal& rehearsal, OwnerId workload, bool is_solved)>;

  std::string ns;
  const Workload* workload = nullptr;  // The one that has its template, if that is known.
  Obstacle::Kind obstacle = Obstacle::Kind::kNone;
  bool is_release = false;
  std::function<void(const Amendment&, const Inspect&)> replay;
};

// Bounds the replays of one command, by the pods that they make. It is a count, so the answer never depends on time.
class Effort {
 public:
  bool IsSpent() const { return left_ <= 0; }
  void Charge(const Rehearsal& replay) { left_ -= kCostOfReplay + static_cast<int64_t>(replay.pods_made()); }

 private:
  static constexpr int64_t kCostOfReplay = 50;
  int64_t left_ = 150'000;
};

// The least change of each kind that is enough by itself, the mildest first. Failing those, one with a higher quota
// too.
std::vector<Remedy> FindRemedies(const Trouble& trouble, const Cluster& cluster, Effort& effort);

}  // namespace stowage
