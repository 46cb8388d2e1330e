#include "report/rebalance_report.h"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <map>
#include <set>

#include "base/text.h"
#include "report/parts.h"
#include "report/plan_lists.h"
#include "report/search_report.h"
#include "report/table.h"

namespace stowage {
namespace {

// Prints a plan in the order that a reader asks: how do the nodes stand, what moves, what does not, and so what.
class PlanPrinter {
 public:
  PlanPrinter(const Cluster& cluster, const Plan& plan, Output& out) : plan_(plan), out_(out), lists_(cluster, out) {
    for (const Move& move : plan.moves) {
      ++traffic_[move.from].out;
      ++traffic_[move.to].in;
    }
  }

  void Print() {
    for (const UtilizationReport& report : plan_.utilization) PrintUtilization(report);
    PrintMoves();
    PrintKept();
    PrintSearchOutcomes(plan_, lists_, out_);
    for (const std::string& note : plan_.notes) PrintNote(note);
    PrintSummary();
    lists_.PrintHint();
  }

 private:
  static constexpr size_t kMostRows = 25;

  struct Traffic {
    size_t out = 0;
    size_t in = 0;
  };

  static std::string DescribeBounds(const UtilizationReport& report, const std::vector<double>& bounds,
                                    std::string_view joiner) {
    std::vector<std::string> parts;
    parts.reserve(bounds.size());
    for (size_t i = 0; i < bounds.size(); ++i)
      parts.push_back(fmt::format("{:.3g}% {}", bounds[i], report.resources[i]));
    return Join(parts, joiner);
  }

  // The fullest resource as ten cells: █ stays, ░ leaves and ▓ arrives.
  static std::string Bar(const UtilizationReport::Row& row) {
    const auto cells = [](const UtilizationReport::Load& load) {
      return std::lround(std::ranges::max(load.percent) / 10);
    };
    const int64_t before = cells(row.before);
    const int64_t after = cells(row.after);
    std::string bar;
    for (int64_t i = 0; i < 10; ++i)
      bar += i < std::min(before, after) ? "█" : i < before ? "░" : i < after ? "▓" : "·";
    return bar;
  }

  static std::string_view ShortName(NodeClass node_class) {
    constexpr std::array kNames = {"under", "ok", "over", "empty"};
    return kNames.at(static_cast<size_t>(node_class));
  }

  std::vector<std::string> CellsOf(const UtilizationReport::Row& row) {
    const Traffic traffic = traffic_[row.node];
    std::vector<std::string> cells = {row.node, Bar(row)};
    for (size_t i = 0; i < row.before.percent.size(); ++i) {
      const std::string before = fmt::format("{:>4}", FormatShare(row.before.percent[i]));
      const std::string after = fmt::format("{:>4}", FormatShare(row.after.percent[i]));
      cells.push_back(before == after ? before : fmt::format("{} →{}", before, after));
    }
    const NodeClass before = row.before.node_class;
    const NodeClass after = row.after.node_class;
    cells.push_back(before == after ? std::string(ShortName(before))
                                    : fmt::format("{} → {}", ShortName(before), ShortName(after)));
    cells.push_back((traffic.out > 0 ? fmt::format("-{}", traffic.out) : "") +
                    (traffic.in > 0 ? fmt::format("+{}", traffic.in) : ""));
    cells.push_back(row.blocker.empty() ? row.reason : row.blocker);
    return cells;
  }

  // The sources come first, the fullest on top.
  std::vector<const UtilizationReport::Row*> RowsOf(const UtilizationReport& report) {
    std::vector<const UtilizationReport::Row*> rows;
    rows.reserve(report.nodes.size());
    for (const UtilizationReport::Row& row : report.nodes) rows.push_back(&row);
    std::ranges::stable_sort(rows, {}, [&](const UtilizationReport::Row* row) {
      const Traffic traffic = traffic_[row->node];
      const bool is_idle = row->before.node_class == NodeClass::kAppropriate && traffic.in + traffic.out == 0;
      const double load = std::ranges::max(row->before.percent);
      return std::pair(is_idle, report.upper.empty() ? load : -load);
    });
    return rows;
  }

  void PrintUtilization(const UtilizationReport& report) {
    if (report.nodes.empty()) return;
    const std::string subject = report.subject.empty() ? "" : fmt::format(" ({})", report.subject);
    out_.Line(fmt::format("{}{}, by {}", report.strategy, subject,
                          report.measured ? "measured usage" : "requested resources"),
              Tone::kHeading);
    std::string rule = "  under: at most " + DescribeBounds(report, report.lower, " and ");
    if (!report.upper.empty()) rule += "; over: above " + DescribeBounds(report, report.upper, " or ");
    out_.Line(rule, Tone::kFaint);
    out_.Line();
    std::vector<std::string> headings = {"NODE", "LOAD"};
    for (std::string name : report.resources) {
      for (char& letter : name) letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
      headings.push_back(" " + name);
    }
    headings.insert(headings.end(), {"CLASS", "MOVES", "WHY"});
    Table table(std::move(headings));
    for (const UtilizationReport::Row* row : RowsOf(report)) table.Add(CellsOf(*row));
    table.PrintSome(kMostRows, "node", out_, "  ");
    out_.Line();
  }

  void PrintMoves() {
    if (plan_.moves.empty()) return;
    out_.Line(plan_.mode == PlanMode::kUnverified ? "Evictions" : "Moves", Tone::kHeading);
    if (lists_.PrintMovesIfMany(plan_)) return;
    const bool one_strategy =
        std::ranges::all_of(plan_.moves, [&](const Move& move) { return move.strategy == plan_.moves[0].strategy; });
    Table table({"WAVE", "POD", "FROM", "TO", "STRATEGY", "WHY", "NOTE"});
    for (size_t i = 0; i < plan_.moves.size(); ++i) {
      const Move& move = plan_.moves[i];
      const bool opens_wave = plan_.Waves() > 1 && (i == 0 || plan_.moves[i - 1].wave != move.wave);
      const bool surveyed =
          one_strategy && std::ranges::count(plan_.utilization, move.strategy, &UtilizationReport::strategy) > 0;
      table.Add(
          {opens_wave ? std::to_string(move.wave) : "", move.pod, move.from,
           move.other_landings > 0 ? fmt::format("{} or {}", move.to, Counted(move.other_landings, "other")) : move.to,
           one_strategy ? "" : move.strategy, surveyed ? "" : move.reason, RemarkOn(move)});
    }
    table.Print(out_, "  ");
    out_.Line();
  }

  // Pods kept on a node that the plan mends anyway are of little interest.
  std::set<std::string_view> MendedNodes() const {
    std::set<std::string_view> mended;
    for (const UtilizationReport& report : plan_.utilization) {
      for (const UtilizationReport::Row& row : report.nodes) {
        if (row.before.node_class == NodeClass::kOverutilized && row.after.node_class != NodeClass::kOverutilized)
          mended.insert(row.node);
      }
    }
    return mended;
  }

  void PrintKept() {
    constexpr size_t kFewPods = 10;
    const std::set<std::string_view> mended = MendedNodes();
    const bool is_brief = out_.lists_all() || plan_.kept.size() <= kFewPods;
    PlanLists::NamesByReason by_reason;
    for (const KeptPod& kept : plan_.kept) {
      if (is_brief || !mended.contains(kept.node)) {
        by_reason[kept.reason].push_back(kept.pod);
      } else {
        lists_.NoteOmission();
      }
    }
    lists_.PrintPodsByReason("Kept", by_reason);
  }

  void PrintNote(std::string_view note) {
    out_.Line(note);
    out_.Line();
  }

  static std::string Outcome(const UtilizationReport& report) {
    const NodeClass counted = report.upper.empty() ? NodeClass::kEmpty : NodeClass::kOverutilized;
    const auto count = [&](UtilizationReport::Load UtilizationReport::Row::* when) {
      return std::ranges::count_if(
          report.nodes, [&](const UtilizationReport::Row& row) { return (row.*when).node_class == counted; });
    };
    return fmt::format(" {} nodes: {} → {} of {}.", report.upper.empty() ? "Empty" : "Overutilized",
                       count(&UtilizationReport::Row::before), count(&UtilizationReport::Row::after),
                       report.nodes.size());
  }

  void PrintSummary() {
    const bool verified = plan_.mode != PlanMode::kUnverified;
    std::string summary =
        plan_.moves.empty() ? "Nothing to move" : Counted(plan_.moves.size(), verified ? "move" : "eviction");
    if (plan_.Waves() > 1) summary += " in " + Counted(static_cast<size_t>(plan_.Waves()), "wave");
    if (!plan_.moves.empty())
      summary += verified ? fmt::format(", landings {}", NameOf(plan_.mode)) : ", landings not verified";
    if (!plan_.kept.empty()) summary += fmt::format("; {} kept", Counted(plan_.kept.size(), "pod"));
    summary += '.';
    for (const UtilizationReport& report : plan_.utilization)
      summary += verified && !report.nodes.empty() ? Outcome(report) : "";
    out_.Line(summary, Tone::kGood);
  }

  const Plan& plan_;
  Output& out_;
  PlanLists lists_;
  std::map<std::string_view, Traffic> traffic_;
};

}  // namespace

void PrintPlan(const Cluster& cluster, const Plan& plan, Output& out) { PlanPrinter(cluster, plan, out).Print(); }

void PrintPassResult(const PassResult& result, Output& out) {
  using enum MoveResult::Outcome;
  if (result.moves.empty() && result.stopped.empty()) return;
  out.Line();
  Table surprises({"POD", "OUTCOME", "WHY"});
  for (const MoveResult& each : result.moves) {
    if (each.outcome == kLanded || each.outcome == kEvicted) continue;
    surprises.Add(
        {each.move.pod, std::string(NameOf(each.outcome)),
         each.outcome == kMissed ? fmt::format("landed on {}, not {}", each.landed, each.move.to) : each.reason});
  }
  surprises.Print(out, "  ");
  std::string summary =
      "Evicted " + Counted(result.Count(kEvicted) + result.Count(kLanded) + result.Count(kMissed), "pod");
  if (result.Count(kLanded) > 0) summary += fmt::format("; {} landed as foreseen", result.Count(kLanded));
  for (const MoveResult::Outcome outcome : {kMissed, kSkipped, kRefused}) {
    if (result.Count(outcome) > 0) summary += fmt::format(", {} {}", result.Count(outcome), NameOf(outcome));
  }
  out.Line(summary + ".", Tone::kGood);
  if (!result.stopped.empty()) out.Line(fmt::format("Stopped early: {}.", result.stopped), Tone::kBad);
}

}  // namespace stowage
