#include "report/plan_lists.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "controllers/workload_name.h"
#include "report/parts.h"
#include "report/table.h"

namespace stowage {

std::string RemarkOn(const Move& move) {
  std::vector<std::string> remarks;
  if (move.awaits_node) remarks.emplace_back("Pending until a node is added");
  if (move.only_replica) remarks.emplace_back("the only replica: down until it is replaced");
  if (!move.waits_for.empty()) remarks.push_back(move.waits_for);
  return Join(remarks, "; ");
}

bool PlanLists::PrintMovesIfMany(const Plan& plan) {
  constexpr size_t kMostRows = 25;
  if (out_.lists_all() || plan.moves.size() <= kMostRows) return false;
  struct Row {
    std::string workload;
    size_t moves = 0;
    int32_t last_wave = 0;
    std::set<std::string_view> strategies;
    std::string remark;
  };
  std::map<std::string, Row> by_workload;
  std::set<std::string_view> strategies;
  for (const Move& move : plan.moves) {
    const std::optional<PodId> pod = cluster_.FindPod(move.pod);
    const std::string workload = pod ? TopOwnerOf(cluster_.pod(*pod), cluster_.objects()).Title() : move.pod;
    Row& row = by_workload.try_emplace(workload, Row{workload}).first->second;
    ++row.moves;
    row.last_wave = std::max(row.last_wave, move.wave);
    row.strategies.insert(move.strategy);
    strategies.insert(move.strategy);
    if (row.remark.empty()) row.remark = RemarkOn(move);
  }
  std::vector<const Row*> rows;
  rows.reserve(by_workload.size());
  for (const auto& [name, row] : by_workload) rows.push_back(&row);
  // Those with a remark come first, and then those that move most.
  std::ranges::stable_sort(rows, std::greater(),
                           [](const Row* row) { return std::pair(!row->remark.empty(), row->moves); });
  const bool has_waves = plan.Waves() > 1;
  Table table({"WORKLOAD", "MOVES", "LAST WAVE", "STRATEGY", "NOTE"});
  for (const Row* row : rows) {
    table.Add({row->workload, std::to_string(row->moves), has_waves ? std::to_string(row->last_wave) : "",
               strategies.size() > 1 ? Join(row->strategies, ", ") : "", row->remark});
  }
  table.PrintSome(kMostRows, "workload", out_, "  ");
  out_.Line();
  NoteOmission();
  return true;
}

std::string PlanLists::JoinNames(const std::vector<std::string>& names, size_t most) {
  if (out_.lists_all() || names.size() <= most + 1) return Join(names, ", ");
  NoteOmission();
  return JoinSome(names, most);
}

std::vector<std::string> PlanLists::GroupedNames(const std::vector<std::string>& pods) {
  std::vector<PodId> ids;
  for (const std::string& key : pods) {
    const std::optional<PodId> pod = cluster_.FindPod(key);
    if (!pod) return pods;
    ids.push_back(*pod);
  }
  NoteOmission();
  return NamesByWorkload(cluster_, ids);
}

void PlanLists::PrintByReason(std::string_view heading, const NamesByReason& by_reason, bool are_pods) {
  constexpr size_t kMostNames = 4;
  if (by_reason.empty()) return;
  std::vector<std::pair<std::string, std::vector<std::string>>> groups(by_reason.begin(), by_reason.end());
  std::ranges::stable_sort(groups, std::greater(), [](const auto& group) { return group.second.size(); });
  out_.Line(heading, Tone::kHeading);
  const size_t shown = out_.lists_all() ? groups.size() : std::min(kMostReasons, groups.size());
  for (const auto& [reason, names] : std::span(groups).first(shown)) {
    const bool goes_by_workload = are_pods && !out_.lists_all() && names.size() > kMostNames + 1;
    out_.Line("  " + JoinNames(goes_by_workload ? GroupedNames(names) : names, kMostNames));
    out_.Line("    " + reason, Tone::kFaint);
  }
  if (shown < groups.size())
    out_.Line(fmt::format("  … and {}, which --all lists", Counted(groups.size() - shown, "more reason")),
              Tone::kFaint);
  out_.Line();
}

void PlanLists::PrintHint() const {
  if (has_omitted_) out_.Line("Add --all to list every node, move and pod.", Tone::kFaint);
}

}  // namespace stowage
