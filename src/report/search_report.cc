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

class SearchPrinter {
 public:
  SearchPrinter(const Plan& plan, Output& out) : plan_(plan), out_(out) {}

  void PrintWhole() {
    PrintMoves();
    PrintOutcomes();
    for (const std::string& note : plan_.notes) {
      out_.Line(note);
      out_.Line();
    }
    PrintVerdicts(DescribeMoves());
    if (!plan_.moves.empty()) out_.Line(HowToCarryOut(), Tone::kFaint);
    if (cut_short_) out_.Line("Add --all to list everything in full.", Tone::kFaint);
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
  using Groups = std::map<std::string, std::vector<std::string>>;

  size_t Shown(size_t count, size_t most) {
    cut_short_ = cut_short_ || (!out_.lists_all() && count > most);
    return out_.lists_all() ? count : std::min(count, most);
  }

  void EndList(size_t hidden, std::string_view noun) {
    if (hidden > 0) out_.Line("  … and " + Counted(hidden, fmt::format("more {}", noun)), Tone::kFaint);
    out_.Line();
  }

  std::string DescribeMoves() const {
    if (plan_.moves.empty()) return "";
    const std::string waves = plan_.Waves() > 1 ? fmt::format(" in {} waves", plan_.Waves()) : "";
    return fmt::format(", after {}{}", Counted(plan_.moves.size(), "move"), waves);
  }

  std::string HowToCarryOut() const {
    if (plan_.mode == PlanMode::kPredicted) {
      return fmt::format(
          "Landings are predicted, with {} cordoned first. `stowage apply` carries out what --save writes.",
          Counted(plan_.cordons.size(), "node"));
    }
    return fmt::format(
        "Landings are steered, which `stowage run --policy` does with the strategy {}. Beside another "
        "scheduler, add --predicted.",
        plan_.moves[0].strategy);
  }

  void PrintMoves() {
    constexpr size_t kMostRows = 20;
    if (plan_.moves.empty()) return;
    out_.Line("Moves", Tone::kHeading);
    Table table({"WAVE", "POD", "FROM", "TO", "NOTE"});
    const size_t shown = Shown(plan_.moves.size(), kMostRows);
    for (size_t i = 0; i < shown; ++i) {
      const Move& move = plan_.moves[i];
      const bool opens_wave = plan_.Waves() > 1 && (i == 0 || plan_.moves[i - 1].wave != move.wave);
      const std::string note = move.to == move.from      ? DescribeAllocation(move.allocation.get())
                               : move.only_replica       ? "only replica"
                               : move.other_landings > 0 ? "or " + Counted(move.other_landings, "other")
                                                         : "";
      table.Add({opens_wave ? std::to_string(move.wave) : "", move.pod, move.from, move.to, note});
    }
    table.Print(out_, "  ");
    EndList(plan_.moves.size() - shown, "move");
  }

  void PrintPools(const std::vector<PoolChange>& pools, bool is_priced) {
    constexpr size_t kMostRows = 30;
    if (pools.empty()) return;
    out_.Line("Pools, before and after", Tone::kHeading);
    Table table({"POOL", "NODES", "AN HOUR", "CPU", "MEMORY", "GPU"});
    const size_t shown = Shown(pools.size(), kMostRows);
    for (const PoolChange& change : std::span(pools).first(shown)) {
      table.Add(PoolCells(change, is_priced));
    }
    table.Print(out_, "  ");
    EndList(pools.size() - shown, "pool");
  }

  // The largest group first.
  void PrintByReason(std::string_view heading, const Groups& by_reason) {
    constexpr size_t kMostReasons = 8;
    constexpr size_t kMostNames = 4;
    if (by_reason.empty()) return;
    std::vector<std::pair<std::string, std::vector<std::string>>> groups(by_reason.begin(), by_reason.end());
    std::ranges::stable_sort(groups, std::greater(), [](const auto& group) { return group.second.size(); });
    out_.Line(heading, Tone::kHeading);
    const size_t shown = Shown(groups.size(), kMostReasons);
    for (const auto& [reason, names] : std::span(groups).first(shown)) {
      out_.Line("  " + JoinSome(names, Shown(names.size(), kMostNames)));
      out_.Line("    " + reason, Tone::kFaint);
    }
    EndList(groups.size() - shown, "reason");
  }

  void PrintShrink(const ShrinkOutcome& outcome) {
    constexpr size_t kMostNames = 24;
    Groups staying;
    for (const ShrinkOutcome::Row& row : outcome.staying) staying[row.held_by].push_back(row.node);
    PrintByReason("Nodes that stay", staying);
    Groups freed;
    for (const ShrinkOutcome::Row& row : outcome.freed) freed[row.pool].push_back(row.node);
    if (!freed.empty()) out_.Line("Nodes to remove", Tone::kHeading);
    for (const auto& [pool, nodes] : freed) {
      if (!pool.empty() || freed.size() > 1) out_.Line("  " + PoolTitle(pool), Tone::kFaint);
      out_.Line("    " + JoinSome(nodes, Shown(nodes.size(), kMostNames)));
    }
    if (!freed.empty()) out_.Line();
    PrintPools(outcome.pools, outcome.is_priced);
  }

  void PrintRoom(const RoomOutcome& outcome) {
    constexpr size_t kMostRows = 20;
    if (!outcome.admitted.empty()) {
      out_.Line("Admitted", Tone::kHeading);
      Table table({"POD", "NODE", "GETS"});
      const size_t shown = Shown(outcome.admitted.size(), kMostRows);
      for (const RoomOutcome::Admitted& each : std::span(outcome.admitted).first(shown))
        table.Add({each.pod, each.node, DescribeAllocation(each.allocation.get())});
      table.Print(out_, "  ");
      EndList(outcome.admitted.size() - shown, "pod");
    }
    Groups left;
    for (const RoomOutcome::Left& each : outcome.left) left[each.reason].push_back(each.pod);
    PrintByReason("Still pending", left);
    if (!outcome.admitted.empty()) PrintPools(outcome.pools, false);
  }

  const Plan& plan_;
  Output& out_;
  bool cut_short_ = false;
};

}  // namespace

std::string FormatCost(double cost) {
  return cost > 0 && cost < 1 ? fmt::format("{:.3f}", cost) : fmt::format("{:.2f}", cost);
}

std::vector<std::string> PoolCells(const PoolChange& change, bool is_priced) {
  const auto percents = [&](std::optional<double> PoolChange::State::* resource) {
    const auto text = [](std::optional<double> percent) { return percent ? fmt::format("{:.0f}%", *percent) : "-"; };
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
  if (*outcome.steered_saving <= outcome.saving) return text + " No steered plan was found that does better.";
  return text +
         fmt::format(" Steered by `stowage run`, a plan would {}.", DescribeSaving(outcome, *outcome.steered_saving));
}

std::string RemarksOn(const RoomOutcome& outcome) {
  if (outcome.admitted.empty() && outcome.left.empty()) return "";
  std::string text = fmt::format("Nothing is preempted. {}", DescribeEnd(outcome.end));
  if (!outcome.steered_pods) return text;
  if (*outcome.steered_pods <= outcome.admitted.size()) return text + " No steered plan was found that admits more.";
  return text + fmt::format(" Steered by `stowage run`, a plan would admit {}.", Counted(*outcome.steered_pods, "pod"));
}

void PrintSearchPlan(const Plan& plan, Output& out) { SearchPrinter(plan, out).PrintWhole(); }

void PrintSearchOutcomes(const Plan& plan, Output& out) {
  SearchPrinter printer(plan, out);
  printer.PrintOutcomes();
  printer.PrintVerdicts("");
}

}  // namespace stowage
