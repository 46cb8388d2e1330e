#include "report/apply_report.h"

#include <map>

#include "base/text.h"
#include "report/parts.h"
#include "report/rebalance_report.h"

namespace stowage {
namespace {

void PrintApplied(const AppliedPlan& applied, const std::vector<std::string>& emptied, Output& out) {
  using enum MoveResult::Outcome;
  constexpr size_t kMostNames = 8;
  const PassResult& pass = applied.pass;
  const auto print_list = [&](std::string_view heading,
                              const std::map<std::string, std::vector<std::string>>& by_reason) {
    if (by_reason.empty()) return;
    out.Line(heading, Tone::kHeading);
    for (const auto& [reason, names] : by_reason) {
      out.Line("  " + JoinSome(names, kMostNames));
      if (!reason.empty()) out.Line("    " + reason, Tone::kFaint);
    }
    out.Line();
  };
  std::map<std::string, std::vector<std::string>> surprises;
  for (const MoveResult& each : pass.moves) {
    if (each.outcome == kMissed)
      surprises["landed on " + each.landed + ", which was not foreseen"].push_back(each.move.pod);
    if (!each.WasEvicted())
      surprises[fmt::format("{}: {}", NameOf(each.outcome), each.reason)].push_back(each.move.pod);
  }
  print_list("Not as planned", surprises);
  std::map<std::string, std::vector<std::string>> held;
  for (const auto& [name, held_by] : applied.nodes) {
    if (!held_by.empty()) held[held_by].push_back(name);
  }
  print_list("Not emptied", held);
  std::map<std::string, std::vector<std::string>> without_room;
  for (const auto& [pod, reason] : applied.without_room) without_room[reason].push_back(pod);
  print_list("Still without room", without_room);
  if (!applied.uncordoned.empty()) print_list("Uncordoned again", {{"", applied.uncordoned}});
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
  std::vector<std::string> emptied;
  for (const auto& [name, held_by] : applied.nodes) {
    if (held_by.empty()) emptied.push_back(name);
  }
  if (out.format() == Format::kTable) return PrintApplied(applied, emptied, out);
  JsonWriter& json = out.json().BeginObject();
  WritePassResult(applied.pass, json);
  json.ArrayMember("emptied", emptied).BeginArray("notEmptied");
  for (const auto& [name, held_by] : applied.nodes) {
    if (!held_by.empty()) json.BeginObject().Member("node", name).Member("reason", held_by).EndObject();
  }
  json.EndArray().BeginArray("withoutRoom");
  for (const auto& [pod, reason] : applied.without_room)
    json.BeginObject().Member("pod", pod).Member("reason", reason).EndObject();
  json.EndArray().ArrayMember("uncordoned", applied.uncordoned).EndObject();
}

}  // namespace stowage
