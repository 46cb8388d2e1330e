#include "report/search_report.h"

#include <algorithm>
#include <map>

#include "base/text.h"
#include "report/html/utilization_baseline.h"
#include "report/parts.h"
#include "report/table.h"

namespace stowage {
namespace {

std::string_view DescribeEnd(SearchEnd end) {
  constexpr std::array kSentences = {"No plan is better.", "The search reached its limit.",
                                     "The search had stopped finding better plans.",
                                     "The search was interrupted, and this is its best so far."};
  return kSentences.at(static_cast<size_t>(end));
}

std::string DescribeSaving(const ShrinkOutcome& outcome, double saving) {
  return outcome.is_priced ? "save " + FormatCost(saving) + " an hour"
                           : "free " + Counted(static_cast<size_t>(saving), "node");
}

// Most reasons begin with a pod's name, which would hide that one cause holds many nodes.
PlanLists::NamesByReason ByCause(const PlanLists::NamesByReason& by_reason) {
  std::map<std::string_view, std::vector<const PlanLists::NamesByReason::value_type*>> by_cause;
  for (const auto& entry : by_reason) {
    const std::string_view reason = entry.first;
    const std::string_view first_word = reason.substr(0, reason.find(' '));
    by_cause[Contains(first_word, '/') ? reason.substr(first_word.size()) : reason].push_back(&entry);
  }
  PlanLists::NamesByReason merged;
  for (const auto& [cause, entries] : by_cause) {
    const std::string& first = entries[0]->first;
    std::vector<std::string>& nodes = merged[entries.size() == 1 ? first : "each has a pod like this: " + first];
    for (const auto* entry : entries) nodes.insert(nodes.end(), entry->second.begin(), entry->second.end());
  }
  return merged;
}

class SearchPrinter {
 public:
  SearchPrinter(const Plan& plan, PlanLists& lists, Output& out) : plan_(plan), lists_(lists), out_(out) {}

  void PrintWhole() {
    PrintMoves();
    PrintOutcomes();
    for (const std::string& note : plan_.notes) {
      out_.Line(note);
      out_.Line();
    }
    PrintVerdicts(DescribeMoves());
    if (!plan_.moves.empty()) out_.Line(HowToCarryOut(), Tone::kFaint);
    lists_.PrintHint();
  }

  void PrintOutcomes() {
    if (plan_.shrink) PrintShrink(*plan_.shrink);
    if (plan_.room) PrintRoom(*plan_.room);
  }

  void PrintVerdicts(const std::string& moves) {
    const auto print = [&](const auto& outcome) {
      out_.Line(HeadlineOf(outcome) + moves + ".", Tone::kGood);
      if (const std::string remarks = RemarksOn(outcome); !remarks.empty()) out_.Line(remarks);
    };
    if (plan_.shrink) print(*plan_.shrink);
    if (plan_.room) print(*plan_.room);
  }

 private:
  std::string DescribeMoves() const {
    if (plan_.moves.empty()) return "";
    const std::string waves = plan_.Waves() > 1 ? fmt::format(" in {} waves", plan_.Waves()) : "";
    return fmt::format(", after {}{}", Counted(plan_.moves.size(), "move"), waves);
  }

  std::string HowToCarryOut() const {
    if (plan_.mode == PlanMode::kPredicted) {
      return fmt::format(
          "This plan suits another scheduler, and cordons {} first. `stowage apply` carries out what --save writes.",
          Counted(plan_.cordons.size(), "node"));
    }
    return fmt::format(
        "This plan needs Stowage to place the moved pods, as `stowage run --policy` does with the strategy {}. For "
        "another scheduler, add --predicted.",
        plan_.moves[0].strategy);
  }

  void PrintMoves() {
    if (plan_.moves.empty()) return;
    out_.Line("Moves", Tone::kHeading);
    if (lists_.PrintMovesIfMany(plan_)) return;
    Table table({"WAVE", "POD", "FROM", "TO", "NOTE"});
    for (size_t i = 0; i < plan_.moves.size(); ++i) {
      const Move& move = plan_.moves[i];
      const bool opens_wave = plan_.Waves() > 1 && (i == 0 || plan_.moves[i - 1].wave != move.wave);
      const std::string note = move.to == move.from      ? DescribeAllocation(move.allocation.get())
                               : move.only_replica       ? "only replica"
                               : move.other_landings > 0 ? "or " + Counted(move.other_landings, "other")
                                                         : "";
      table.Add({opens_wave ? std::to_string(move.wave) : "", move.pod, move.from, move.to, note});
    }
    table.Print(out_, "  ");
    out_.Line();
  }

  void PrintPools(const std::vector<PoolChange>& pools, bool is_priced) {
    constexpr size_t kMostRows = 30;
    if (pools.empty()) return;
    out_.Line("Pools, before and after", Tone::kHeading);
    Table table({"POOL", "NODES", "AN HOUR", "CPU", "MEMORY", "GPU"});
    for (const PoolChange& change : pools) table.Add(PoolCells(change, is_priced));
    table.PrintSome(kMostRows, "pool", out_, "  ");
    out_.Line();
  }

  void PrintShrink(const ShrinkOutcome& outcome) {
    constexpr size_t kMostNames = 24;
    PlanLists::NamesByReason staying;
    for (const ShrinkOutcome::Row& row : outcome.staying) staying[row.held_by].push_back(row.node);
    if (staying.size() > PlanLists::kMostReasons && !out_.lists_all()) staying = ByCause(staying);
    lists_.PrintNodesByReason("Nodes that stay", staying);
    const auto is_protected = [](const ShrinkOutcome::Row& row) {
      return row.held_by.find("(protection PodsWithLocalStorage)") != std::string::npos;
    };
    if (const auto count = static_cast<size_t>(std::ranges::count_if(outcome.staying, is_protected)); count > 0) {
      out_.Line(
          fmt::format("Pods with local storage hold {}. To let them move and lose it, give a --policy whose "
                      "DefaultEvictor has evictLocalStoragePods: true.",
                      Counted(count, "node")));
      out_.Line();
    }
    std::map<std::string, std::vector<std::string>> freed;
    for (const ShrinkOutcome::Row& row : outcome.freed) freed[row.pool].push_back(row.node);
    if (!freed.empty()) out_.Line("Nodes to remove", Tone::kHeading);
    for (const auto& [pool, nodes] : freed) {
      if (!pool.empty() || freed.size() > 1) out_.Line("  " + PoolTitle(pool), Tone::kFaint);
      out_.Line("    " + lists_.JoinNames(nodes, kMostNames));
    }
    if (!freed.empty()) out_.Line();
    PrintPools(outcome.pools, outcome.is_priced);
  }

  void PrintRoom(const RoomOutcome& outcome) {
    constexpr size_t kMostRows = 20;
    if (!outcome.admitted.empty()) {
      out_.Line("Admitted", Tone::kHeading);
      Table table({"POD", "NODE", "GETS"});
      for (const RoomOutcome::Admitted& each : outcome.admitted)
        table.Add({each.pod, each.node, DescribeAllocation(each.allocation.get())});
      table.PrintSome(kMostRows, "pod", out_, "  ");
      out_.Line();
    }
    PlanLists::NamesByReason left;
    for (const RoomOutcome::Left& each : outcome.left) left[each.reason].push_back(each.pod);
    lists_.PrintPodsByReason("Still pending", left);
    if (!outcome.admitted.empty()) PrintPools(outcome.pools, false);
  }

  const Plan& plan_;
  PlanLists& lists_;
  Output& out_;
};

}  // namespace

std::vector<std::string> PoolCells(const PoolChange& change, bool is_priced) {
  const auto percents = [&](std::optional<double> PoolChange::State::* resource) {
    const auto text = [](std::optional<double> percent) { return percent ? FormatShare(*percent) : "-"; };
    return change.before.*resource ? DescribeChange(text(change.before.*resource), text(change.after.*resource)) : "";
  };
  return {PoolTitle(change.pool),
          DescribeChange(std::to_string(change.before.nodes), std::to_string(change.after.nodes)),
          is_priced ? DescribeChange(FormatCost(change.before.cost), FormatCost(change.after.cost)) : "",
          percents(&PoolChange::State::cpu),
          percents(&PoolChange::State::memory),
          percents(&PoolChange::State::gpu)};
}

std::string HeadlineOf(const ShrinkOutcome& outcome) {
  if (outcome.freed.empty()) return outcome.bound > 0 ? "No node was found that can go" : "No node can go";
  const std::string nodes = fmt::format("{} of {} can go", outcome.freed.size(),
                                        Counted(outcome.freed.size() + outcome.staying.size(), "node"));
  return outcome.is_priced ? fmt::format("{}, saving {} an hour", nodes, FormatCost(outcome.saving)) : nodes;
}

std::string HeadlineOf(const RoomOutcome& outcome) {
  const size_t admitted = outcome.admitted.size();
  const size_t wanted = admitted + outcome.left.size();
  if (wanted == 0) return "No pod is pending";
  if (admitted == wanted) return wanted == 1 ? "The pod fits" : fmt::format("All {} pods fit", wanted);
  return fmt::format("{} of {} {}", admitted, Counted(wanted, "pod"), admitted == 1 ? "fits" : "fit");
}

std::string RemarksOn(const ShrinkOutcome& outcome) {
  std::string text(DescribeEnd(outcome.end));
  if (outcome.end != SearchEnd::kOptimal) {
    text += outcome.bound > outcome.saving
                ? fmt::format(" At best, a plan could {}.", DescribeSaving(outcome, outcome.bound))
                : " No plan saves more, though one might take fewer moves.";
  }
  if (!outcome.steered_saving) return text;
  if (*outcome.steered_saving <= outcome.saving)
    return text + " No better plan was found with Stowage as the scheduler.";
  return text + fmt::format(" With Stowage as the scheduler, a plan would {}.",
                            DescribeSaving(outcome, *outcome.steered_saving));
}

std::string RemarksOn(const RoomOutcome& outcome) {
  if (outcome.admitted.empty() && outcome.left.empty()) return "";
  std::string text = fmt::format("Nothing is preempted. {}", DescribeEnd(outcome.end));
  if (!outcome.steered_pods) return text;
  if (*outcome.steered_pods <= outcome.admitted.size())
    return text + " No plan was found that admits more with Stowage as the scheduler.";
  return text + fmt::format(
                    " With Stowage as the scheduler, a plan would admit {}. For another scheduler, "
                    "`stowage schedule --add-nodes auto` says how many more nodes would do.",
                    Counted(*outcome.steered_pods, "pod"));
}

void PrintSearchPlan(const Cluster& cluster, const Plan& plan, Output& out) {
  PlanLists lists(cluster, out);
  SearchPrinter(plan, lists, out).PrintWhole();
}

void PrintSearchOutcomes(const Plan& plan, PlanLists& lists, Output& out) {
  SearchPrinter printer(plan, lists, out);
  printer.PrintOutcomes();
  printer.PrintVerdicts("");
}

}  // namespace stowage
