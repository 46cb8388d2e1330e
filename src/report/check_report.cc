#include "report/check_report.h"

#include <algorithm>

#include "base/text.h"
#include "report/rehearsal_parts.h"
#include "report/table.h"

namespace stowage {
namespace {

using RolloutResult = RolloutVerdict::Result;

std::string_view ResultName(RolloutResult result) {
  return result == RolloutResult::kCompletes ? "completes" : result == RolloutResult::kStalls ? "stalls" : "unknown";
}

size_t CountNamed(const CheckResult& result, std::string_view name) {
  return static_cast<size_t>(
      std::ranges::count(result.workloads, name, [](const RolloutVerdict& each) { return ResultName(each.result); }));
}

std::string DescribeResult(const RolloutVerdict& verdict) {
  if (verdict.result == RolloutResult::kStalls) {
    const auto old = static_cast<size_t>(verdict.running - verdict.updated);
    return fmt::format("stalls at {} of {}{}", verdict.updated, verdict.replicas,
                       old > 0 ? ", with " + Counted(old, "old pod") : "");
  }
  if (verdict.result != RolloutResult::kCompletes || verdict.updated == verdict.replicas)
    return std::string(ResultName(verdict.result));
  const bool is_job = verdict.kind == "Job" || verdict.kind == "CronJob" || verdict.kind == "Pod";
  if (is_job && verdict.updated == 0) return "completes";
  return fmt::format("completes, {} of {} {}", verdict.updated, verdict.replicas, is_job ? "at once" : "updated");
}

std::string DescribeRelease(const RolloutVerdict& verdict) {
  if (!verdict.changes.empty()) return Join(verdict.changes, ", ");
  return verdict.result == RolloutResult::kUnknown ? "" : "none";
}

std::vector<const RolloutVerdict*> WorstFirst(const CheckResult& result) {
  std::vector<const RolloutVerdict*> verdicts;
  verdicts.reserve(result.workloads.size());
  for (const RolloutVerdict& each : result.workloads) verdicts.push_back(&each);
  std::ranges::stable_sort(verdicts, {}, [](const RolloutVerdict* each) {
    return std::tuple(each->result == RolloutResult::kCompletes, each->result, each->changes.empty());
  });
  return verdicts;
}

std::string CheckHeadline(const CheckResult& result) {
  const size_t total = result.workloads.size();
  const size_t stalls = CountNamed(result, "stalls");
  const size_t unknown = CountNamed(result, "unknown");
  std::string text = !result.refused.empty() || !result.stranded.empty() ? "The release fails"
                     : !result.unjudged.empty()                          ? "The release cannot be judged"
                     : total == 0                                        ? "The release has no workloads"
                                                                         : "The release completes";
  if (total == 1 && stalls + unknown == 1) {
    text = stalls > 0 ? "The release stalls" : "The release cannot be judged";
  } else if (stalls > 0) {
    text = fmt::format("{} of {} {}", stalls, Counted(total, "workload"), stalls == 1 ? "stalls" : "stall");
    if (unknown > 0) text += fmt::format(", and {} cannot be judged", unknown);
  } else if (unknown > 0) {
    text = fmt::format("{} of {} cannot be judged", unknown, Counted(total, "workload"));
  }
  if (!result.refused.empty()) text += "; the API server refuses " + Counted(result.refused.size(), "object");
  if (!result.unjudged.empty()) text += "; Stowage cannot judge " + Counted(result.unjudged.size(), "object");
  if (!result.stranded.empty())
    text += fmt::format("; it leaves {} with too few members", Counted(result.stranded.size(), "gang"));
  if (!result.displaced.empty())
    text += fmt::format("; it leaves {} short", Counted(result.displaced.size(), "other workload"));
  return text;
}

std::string PendingNote(const CheckResult& result) {
  if (result.pending_before == 0) return "";
  return fmt::format("Pending before the release, and not held against it: {}.", Counted(result.pending_before, "pod"));
}

void WriteCheckJson(const CheckResult& result, JsonWriter& json) {
  json.BeginObject().BeginArray("workloads");
  for (const RolloutVerdict& each : result.workloads) {
    json.BeginObject().Member("kind", each.kind).Member("name", each.name).Member("result", ResultName(each.result));
    json.Member("replicas", each.replicas).Member("updated", each.updated).Member("running", each.running);
    json.ArrayMember("changes", each.changes);
    if (!each.reason.empty()) json.Member("reason", each.reason);
    WriteRemedies(each.remedies, json);
    json.EndObject();
  }
  WriteShortfalls("displaced", result.displaced, json.EndArray());
  for (const auto& [key, objects] : {std::pair("refused", &result.refused), {"unjudged", &result.unjudged}}) {
    json.BeginArray(key);
    for (const RefusedObject& each : *objects)
      json.BeginObject().Member("kind", each.kind).Member("name", each.name).Member("reason", each.reason).EndObject();
    json.EndArray();
  }
  json.BeginArray("gangsUnderMinimum");
  for (const StrandedGang& each : result.stranded)
    json.BeginObject().Member("name", each.name).Member("reason", each.reason).EndObject();
  json.EndArray();
  json.Member("pendingBefore", result.pending_before).ArrayMember("warnings", result.warnings).EndObject();
}

void PrintCheck(const CheckResult& result, Output& out) {
  const std::vector<const RolloutVerdict*> verdicts = WorstFirst(result);
  Table table({"WORKLOAD", "CHANGE", "RESULT"});
  for (const RolloutVerdict* each : verdicts)
    table.Add({each->kind + " " + each->name, DescribeRelease(*each), DescribeResult(*each)});
  table.Print(out);
  if (!verdicts.empty()) out.Line();
  for (const RolloutVerdict* each : verdicts) {
    if (each->result == RolloutResult::kCompletes) continue;
    const bool stalls = each->result == RolloutResult::kStalls;
    out.Line(fmt::format("{} {} {}", each->kind, each->name, stalls ? "stalls" : "cannot be judged"),
             stalls ? Tone::kBad : Tone::kHeading);
    PrintReason(each->reason, each->remedies, out);
    out.Line();
  }
  for (const RefusedObject& each : result.refused) {
    out.Line(fmt::format("{} {} is refused", each.kind, each.name), Tone::kBad);
    PrintReason(each.reason, {}, out);
    out.Line();
  }
  for (const RefusedObject& each : result.unjudged) {
    out.Line(fmt::format("{} {} cannot be judged", each.kind, each.name), Tone::kHeading);
    PrintReason(each.reason, {}, out);
    out.Line();
  }
  for (const StrandedGang& each : result.stranded) {
    out.Line(fmt::format("The release leaves the gang {} under its minimum", each.name), Tone::kBad);
    PrintReason(each.reason, {}, out);
    out.Line();
  }
  for (const Shortfall& each : result.displaced) {
    out.Line(fmt::format("{} {} is displaced, and ends at {}", each.kind, each.name, RunningOf(each)), Tone::kBad);
    PrintReason(each.reason, each.remedies, out);
    out.Line();
  }
  const bool is_fine = CountNamed(result, "completes") == verdicts.size() && result.displaced.empty() &&
                       result.refused.empty() && result.unjudged.empty() && result.stranded.empty();
  out.Line(CheckHeadline(result) + ".", is_fine ? Tone::kGood : Tone::kHeading);
  if (result.pending_before > 0) out.Line(PendingNote(result), Tone::kFaint);
}

}  // namespace

void ReportCheck(const CheckResult& result, Output& out) {
  out.format() == Format::kTable ? PrintCheck(result, out) : WriteCheckJson(result, out.json());
}

Page CheckPage(const CheckResult& result, const std::string& question) {
  const auto figure = [](std::string label, size_t count) {
    return Page::Figure{std::move(label), std::to_string(count), count > 0 ? Tone::kBad : Tone::kGood};
  };
  Page::Listing workloads{"Workloads",
                          "Each fix has been played, and is enough by itself.",
                          {"Workload", "Change", "Result", "Why", "Fix"}};
  for (const RolloutVerdict* each : WorstFirst(result)) {
    workloads.rows.push_back({each->kind + " " + each->name, DescribeRelease(*each), DescribeResult(*each),
                              each->reason, ListRemedies(each->remedies)});
  }
  Page::Listing displaced{
      "Displaced", "Other workloads that end with fewer running pods.", {"Workload", "Running", "Why"}};
  for (const Shortfall& each : result.displaced)
    displaced.rows.push_back({each.kind + " " + each.name, RunningOf(each), each.reason});
  Page::Listing refused{"Refused", "Other objects that the API server does not take.", {"Object", "Why"}};
  for (const RefusedObject& each : result.refused) refused.rows.push_back({each.kind + " " + each.name, each.reason});
  Page::Listing unjudged{"Not judged", "Other objects that may be refused, or may do harm.", {"Object", "Why"}};
  for (const RefusedObject& each : result.unjudged) unjudged.rows.push_back({each.kind + " " + each.name, each.reason});
  Page::Listing gangs{"Gangs", "Those that the release leaves under their minimum.", {"Gang", "Why"}};
  for (const StrandedGang& each : result.stranded) gangs.rows.push_back({each.name, each.reason});
  return {.kind = "Release check",
          .headline = CheckHeadline(result),
          .context = std::string(Trim(question + " " + PendingNote(result))),
          .figures = {{"Complete", std::to_string(CountNamed(result, "completes"))},
                      figure("Stall", CountNamed(result, "stalls")),
                      figure("Unknown", CountNamed(result, "unknown")),
                      figure("Displaced", result.displaced.size())},
          .listings = {std::move(workloads), std::move(refused), std::move(unjudged), std::move(gangs),
                       std::move(displaced), WarningListing(result.warnings)}};
}

}  // namespace stowage
