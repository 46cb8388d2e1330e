#pragma once

#include <map>
#include <string>
#include <vector>

#include "cluster/cluster.h"
#include "rebalance/plan/plan.h"
#include "report/output.h"

namespace stowage {

// What a reader should know before a move is made, or nothing.
std::string RemarkOn(const Move& move);

// The lists that `rebalance`, `shrink` and `make-room` share. It remembers whether any of them was summed up.
class PlanLists {
 public:
  using NamesByReason = std::map<std::string, std::vector<std::string>>;

  static constexpr size_t kMostReasons = 10;

  // `cluster` is the one that the plan was made on.
  PlanLists(const Cluster& cluster, Output& out) : cluster_(cluster), out_(out) {}

  // Prints a row for each workload if there are too many moves for a row each, and returns whether it did.
  bool PrintMovesIfMany(const Plan& plan);
  // The commonest reason comes first.
  void PrintNodesByReason(std::string_view heading, const NamesByReason& nodes) {
    PrintByReason(heading, nodes, false);
  }
  void PrintPodsByReason(std::string_view heading, const NamesByReason& pods) { PrintByReason(heading, pods, true); }
  std::string JoinNames(const std::vector<std::string>& names, size_t most);

  void NoteOmission() { has_omitted_ = true; }
  // The last line, where something was left out.
  void PrintHint() const;

 private:
  void PrintByReason(std::string_view heading, const NamesByReason& by_reason, bool are_pods);
  std::vector<std::string> GroupedNames(const std::vector<std::string>& pods);

  const Cluster& cluster_;
  Output& out_;
  bool has_omitted_ = false;
};

}  // namespace stowage
