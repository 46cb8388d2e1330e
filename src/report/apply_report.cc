#include "report/apply_report.h"

#include <map>

#include "base/text.h"
#include "report/parts.h"
#include "report/plan_lists.h"
#include "report/rebalance_report.h"
#include "report/table.h"

namespace stowage {
namespace {

void PrintList(std::string_view heading, const std::map<std::string, std::vector<std::string>>& by_reason,
               Output& out) {
  constexpr size_t kMostNames = 8;
  if (by_reason.empty()) return;
  out.Line(heading, Tone::kHeading);
  for (const auto& [reason, names] : by_reason) {
    out.Line("  " + JoinSome(names, out.lists_all() ? names.size() : kMostNames));
    if (!reason.empty()) out.Line("    " + reason, Tone::kFaint);
  }
  out.Line();
}

std::vector<std::string> EmptiedBy(const AppliedPlan& applied) {
  std::vector<std::string> emptied;
  for (const auto& [name, held_by] : applied.nodes) {
    if (held_by.empty()) emptied.push_back(name);
  }
  return emptied;
}

void PrintWhatIsLeft(const AppliedPlan& applied, Output& out) {
  std::map<std::string, std::vector<std::string>> held;
  for (const auto& [name, held_by] : applied.nodes) {
    if (!held_by.empty()) held[held_by].push_back(name);
  }
  PrintList("Not emptied", held, out);
  std::map<std::string, std::vector<std::string>> without_room;
  for (const auto& [pod, reason] : applied.without_room) without_room[reason].push_back(pod);
  PrintList("Still without room", without_room, out);
}

void WriteWhatIsLeft(const AppliedPlan& applied, JsonWriter& json) {
  json.ArrayMember("emptied", EmptiedBy(applied)).BeginArray("notEmptied");
  for (const auto& [name, held_by] : applied.nodes) {
    if (!held_by.empty()) json.BeginObject().Member("node", name).Member("reason", held_by).EndObject();
  }
  json.EndArray().BeginArray("withoutRoom");
  for (const auto& [pod, reason] : applied.without_room)
    json.BeginObject().Member("pod", pod).Member("reason", reason).EndObject();
  json.EndArray();
}

void PrintPreview(const AppliedPlan& preview, Output& out) {
  Table table({"WAVE", "POD", "FROM", "TO", "NOTE"});
  std::map<std::string, std::vector<std::string>> skipped;
  for (const MoveResult& each : preview.pass.moves) {
    const Move& move = each.move;
    each.WasEvicted() ? table.Add({std::to_string(move.wave), move.pod, move.from, move.to, RemarkOn(move)})
                      : skipped[each.reason].push_back(move.pod);
  }
  const size_t standing = preview.pass.Count(MoveResult::Outcome::kEvicted);
  if (standing > 0) {
    out.Line("Moves that still stand", Tone::kHeading);
    table.Print(out, "  ");
    out.Line();
  }
  PrintList("Would be skipped", skipped, out);
  PrintWhatIsLeft(preview, out);
  std::string summary = fmt::format("Would make {} of {}", standing, Counted(preview.pass.moves.size(), "move"));
  if (!preview.nodes.empty())
    summary += fmt::format(", and empty {} of {}", EmptiedBy(preview).size(), Counted(preview.nodes.size(), "node"));
  out.Line(summary + ". Nothing was changed.", Tone::kHeading);
}

void PrintApplied(const AppliedPlan& applied, Output& out) {
  using enum MoveResult::Outcome;
  const PassResult& pass = applied.pass;
  const std::vector<std::string> emptied = EmptiedBy(applied);
  std::map<std::string, std::vector<std::string>> surprises;
  for (const MoveResult& each : pass.moves) {
    if (each.outcome == kMissed)
      surprises["landed on " + each.landed + ", which was not foreseen"].push_back(each.move.pod);
    if (!each.WasEvicted())
      surprises[fmt::format("{}: {}", NameOf(each.outcome), each.reason)].push_back(each.move.pod);
  }
  PrintList("Not as planned", surprises, out);
  PrintWhatIsLeft(applied, out);
  if (!applied.uncordoned.empty()) PrintList("Uncordoned again", {{"", applied.uncordoned}}, out);
  if (!emptied.empty()) {
    out.Line("Empty, and yours to remove", Tone::kHeading);
    out.Line("  " + Join(emptied, ", "));
    out.Line();
  }

  const size_t evicted = pass.Count(kEvicted) + pass.Count(kLanded) + pass.Count(kMissed);
  std::string summary = fmt::format("Evicted {}; {} landed as foreseen", Counted(evicted, "pod"), pass.Count(kLanded));
  for (const MoveResult::Outcome outcome : {kMissed, kSkipped, kRefused}) {
    if (pass.Count(outcome) > 0) summary += fmt::format(", {} {}", pass.Count(outcome), NameOf(outcome));
  }
  if (!applied.nodes.empty())
    summary += fmt::format(". Emptied {} of {}", emptied.size(), Counted(applied.nodes.size(), "node"));
  out.Line(summary + ". No other pod was evicted.", Tone::kGood);
  if (!pass.stopped.empty())
    out.Line(fmt::format("Stopped early: {}. Apply the plan again to go on.", pass.stopped), Tone::kBad);
}

}  // namespace

void ReportApplied(const AppliedPlan& applied, Output& out) {
  if (out.format() == Format::kTable) return PrintApplied(applied, out);
  JsonWriter& json = out.json().BeginObject();
  WritePassResult(applied.pass, json);
  WriteWhatIsLeft(applied, json);
  json.ArrayMember("uncordoned", applied.uncordoned).EndObject();
}

void ReportPreview(const AppliedPlan& preview, Output& out) {
  if (out.format() == Format::kTable) return PrintPreview(preview, out);
  JsonWriter& json = out.json().BeginObject().Member("dryRun", true).BeginArray("moves");
  for (const MoveResult& each : preview.pass.moves) {
    WriteMove(each.move, json.BeginObject());
    json.Member("stands", each.WasEvicted());
    if (!each.reason.empty()) json.Member("message", each.reason);
    json.EndObject();
  }
  WriteWhatIsLeft(preview, json.EndArray());
  json.EndObject();
}

}  // namespace stowage
