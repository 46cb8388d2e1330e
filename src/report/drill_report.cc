#include "report/drill_report.h"

#include <algorithm>
#include <functional>
#include <map>
#include <set>

#include "base/text.h"
#include "report/parts.h"
#include "report/rehearsal_parts.h"
#include "report/table.h"

namespace stowage {
namespace {

bool HasFindings(const DrillResult& result) {
  return result.IsStuck() || !result.unknown.empty() || !result.down_until_replaced.empty();
}

std::vector<const DrillResult*> WorstDrillsFirst(const std::vector<DrillResult>& results) {
  std::vector<const DrillResult*> sorted;
  sorted.reserve(results.size());
  for (const DrillResult& each : results) sorted.push_back(&each);
  std::ranges::stable_sort(sorted, [](const DrillResult* a, const DrillResult* b) { return IsWorseDrill(*a, *b); });
  return sorted;
}

std::string_view StateOf(const Shortfall& shortfall) { return shortfall.IsDown() ? "down" : "short"; }

std::string ScopeOf(const DrillResult& result) { return result.ns.empty() ? "" : " in namespace " + result.ns; }

std::string DescribeOutcome(Drill::Kind kind, const DrillResult& result) {
  std::vector<std::string> harms;
  if (const size_t down = result.CountDown()) harms.push_back(Counted(down, "workload") + " down");
  if (const size_t count = result.workloads.size() - result.CountDown())
    harms.push_back(Counted(count, "workload") + " short");
  if (!result.unknown.empty()) harms.push_back(Counted(result.unknown.size(), "workload") + " unknown");
  if (!result.blocked.empty()) harms.push_back(Counted(result.blocked.size(), "pod") + " blocked");
  const std::string harm =
      harms.empty() ? fmt::format("every workload{} recovers", ScopeOf(result)) : Join(harms, ", ") + ScopeOf(result);
  if (kind == Drill::Kind::kOutage) return fmt::format("Losing {}: {}", result.name, harm);
  return fmt::format("Draining {}: {} of {} drained in {}; {}", result.name, result.nodes_drained,
                     Counted(result.nodes.size(), "node"), Counted(static_cast<size_t>(result.rounds), "round"), harm);
}

std::string DrillHeadline(Drill::Kind kind, const std::vector<DrillResult>& results) {
  if (results.size() == 1) return DescribeOutcome(kind, results[0]);
  const std::string drills = Counted(results.size(), kind == Drill::Kind::kOutage ? "outage" : "drain");
  const auto stuck = std::ranges::count_if(results, &DrillResult::IsStuck);
  const auto unknown =
      std::ranges::count_if(results, [](const DrillResult& each) { return !each.IsStuck() && !each.unknown.empty(); });
  if (stuck + unknown == 0)
    return fmt::format("Every workload{} recovers from each of {}", ScopeOf(results[0]), drills);
  return fmt::format("Something{} stays stuck after {} of {}{}", ScopeOf(results[0]), stuck, drills,
                     unknown > 0 ? fmt::format(", and {} more cannot be judged", unknown) : "");
}

// Pods that are blocked for one reason are told together.
std::map<std::string_view, std::vector<const DrillResult::Blocked*>> BlockedByReason(const DrillResult& result) {
  std::map<std::string_view, std::vector<const DrillResult::Blocked*>> groups;
  for (const DrillResult::Blocked& each : result.blocked) groups[each.reason].push_back(&each);
  return groups;
}

void WriteDrill(Drill::Kind kind, const DrillResult& result, JsonWriter& json) {
  json.BeginObject().Member("name", result.name).ArrayMember("nodes", result.nodes);
  if (!result.ns.empty()) json.Member("namespace", result.ns);
  WriteShortfalls("workloads", result.workloads, json);
  json.BeginArray("blocked");
  for (const DrillResult::Blocked& each : result.blocked) {
    json.BeginObject().Member("node", each.node).Member("pod", each.pod).Key("budget");
    each.budget ? json.Value(*each.budget) : json.Raw("null");
    WriteRemedies(each.remedies, json.Member("reason", each.reason));
    json.EndObject();
  }
  WriteShortfalls("unknown", result.unknown, json.EndArray());
  WriteShortfalls("downUntilReplaced", result.down_until_replaced, json);
  json.BeginArray("underBudget");
  for (const DrillResult::Breach& each : result.under_budget) {
    json.BeginObject().Member("budget", each.budget).Member("desired", each.desired);
    json.Member("lowest", each.lowest).Member("healthy", each.healthy).EndObject();
  }
  json.EndArray();
  if (kind == Drill::Kind::kDrain) json.Member("rounds", result.rounds).Member("nodesDrained", result.nodes_drained);
  json.ArrayMember("warnings", result.warnings).EndObject();
}

void PrintNames(std::string_view heading, const std::vector<std::string>& names, size_t shown, Output& out) {
  if (!names.empty())
    out.Line(fmt::format("{}: {}.", heading, JoinSome(names, out.lists_all() ? names.size() : shown)));
}

// Workloads with one cause and the same fixes share an explanation, which is that of the worst of them.
void PrintShortfalls(const std::vector<Shortfall>& shortfalls, Output& out) {
  Table table({"WORKLOAD", "STATE", "RUNNING", "CAUSE"});
  std::vector<std::pair<const Shortfall*, std::vector<std::string>>> groups;
  FlatMap<std::string, size_t> positions;
  for (const Shortfall& each : shortfalls) {
    table.Add({each.kind + " " + each.name, std::string(StateOf(each)), RunningOf(each), each.cause});
    const auto [entry, is_new] = positions.try_emplace(each.cause + ListRemedies(each.remedies), groups.size());
    if (is_new) groups.emplace_back(&each, std::vector<std::string>());
    if (!is_new) groups[entry->second].second.push_back(each.name);
  }
  table.Print(out);
  if (!shortfalls.empty()) out.Line();
  for (const auto& [first, others] : groups) {
    out.Line(first->name + (others.empty() ? "" : ", and likewise " + JoinSome(others, 3)), Tone::kBad);
    PrintReason(first->reason, first->remedies, out);
  }
}

void PrintDrill(const DrillResult& result, Output& out) {
  PrintShortfalls(result.workloads, out);
  for (const auto& [reason, pods] : BlockedByReason(result)) {
    std::vector<std::string> names;
    for (const DrillResult::Blocked* each : pods) names.push_back(each->pod + " on " + each->node);
    out.Line("Blocked: " + JoinSome(names, 3), Tone::kBad);
    PrintReason(reason, pods[0]->remedies, out);
  }
  for (const Shortfall& each : result.unknown) {
    out.Line(fmt::format("{} {} cannot be judged", each.kind, each.name), Tone::kHeading);
    PrintReason(each.reason, {}, out);
  }
  std::vector<std::string> interrupted;
  std::vector<std::string> under;
  std::vector<std::string> dips;
  interrupted.reserve(result.down_until_replaced.size());
  for (const Shortfall& each : result.down_until_replaced) interrupted.push_back(each.name);
  for (const DrillResult::Breach& each : result.under_budget) {
    const bool recovers = each.healthy >= each.desired;
    (recovers ? dips : under)
        .push_back(fmt::format("{} ({} of {})", each.budget, recovers ? each.lowest : each.healthy, each.desired));
  }
  if (result.IsStuck() || !result.unknown.empty()) out.Line();
  PrintNames("Down until replaced", interrupted, 20, out);
  PrintNames("Ends under its budget", under, 6, out);
  PrintNames("Under its budget until replaced", dips, 3, out);
  if (!interrupted.empty() || !result.under_budget.empty()) out.Line();
}

std::vector<std::string> SummaryRow(const DrillResult& result) {
  const auto count = [](auto number) { return number > 0 ? std::to_string(number) : ""; };
  return {result.name,
          std::to_string(result.nodes.size()),
          count(result.CountDown()),
          count(result.workloads.size() - result.CountDown()),
          count(result.CountMissingPods()),
          count(result.blocked.size()),
          count(result.unknown.size()),
          count(result.down_until_replaced.size())};
}

void PrintDrills(Drill::Kind kind, const std::vector<DrillResult>& results, Output& out) {
  const size_t most_detailed = out.lists_all() ? results.size() : 5;
  const std::vector<const DrillResult*> sorted = WorstDrillsFirst(results);
  if (results.size() == 1) PrintDrill(results[0], out);
  const auto notable = results.size() == 1 ? 0 : static_cast<size_t>(std::ranges::count_if(results, HasFindings));
  Table table({"DRILL", "NODES", "DOWN", "SHORT", "PODS MISSING", "BLOCKED", "UNKNOWN", "DOWN UNTIL REPLACED"});
  for (size_t i = 0; i < notable; ++i) {
    table.Add(SummaryRow(*sorted[i]));
    if (i >= most_detailed) continue;
    out.Line("== " + DescribeOutcome(kind, *sorted[i]), Tone::kHeading);
    PrintDrill(*sorted[i], out);
  }
  table.PrintSome(20, "drill", out);
  if (notable > 0) out.Line();
  out.Line(DrillHeadline(kind, results) + ".",
           sorted[0]->IsStuck() || !sorted[0]->unknown.empty() ? Tone::kHeading : Tone::kGood);
  if (notable > most_detailed)
    out.Line(fmt::format("The worst {} are told in full. Name another with --nodes, or add --all.", most_detailed),
             Tone::kFaint);
}

}  // namespace

void ReportDrills(Drill::Kind kind, const std::vector<DrillResult>& results, Output& out) {
  if (out.format() == Format::kTable) return PrintDrills(kind, results, out);
  JsonWriter& json = out.json().BeginObject().BeginArray("drills");
  for (const DrillResult& result : results) {
    WriteDrill(kind, result, json);
    out.FlushJson();
  }
  json.EndArray().EndObject();
}

std::vector<std::string> WarningsOf(const std::vector<DrillResult>& results) {
  std::set<std::string> all;
  for (const DrillResult& result : results) all.insert(result.warnings.begin(), result.warnings.end());
  return {all.begin(), all.end()};
}

Page DrillPage(Drill::Kind kind, const std::vector<DrillResult>& results, const std::string& question) {
  Page::Listing drills{
      "Drills",
      "Those in which something goes wrong, the worst first.",
      {"Drill", "Nodes", "Down", "Short", "Pods missing", "Blocked", "Unknown", "Down until replaced"}};
  Page::Listing workloads{"Workloads",
                          "These end with fewer running pods. Each fix has been played, and seen to work.",
                          {"Drill", "Workload", "State", "Running", "Why", "Fix"}};
  Page::Listing blocked{"Blocked", "These pods cannot be evicted.", {"Drill", "Pod", "Node", "Why", "Fix"}};
  Page::Listing interrupted{"Down until replaced",
                            "These recover, but lose all their pods at once.",
                            {"Drill", "Workload", "Running at the end"}};
  Page::Listing breaches{"Under budget",
                         "These budgets fall below the healthy pods that they want.",
                         {"Drill", "Budget", "Wants", "Falls to", "Ends at"}};
  const std::vector<const DrillResult*> sorted = WorstDrillsFirst(results);
  for (const DrillResult* result : sorted) {
    const std::string drill = results.size() > 1 ? result->name : "";
    if (results.size() > 1 && HasFindings(*result)) drills.rows.push_back(SummaryRow(*result));
    for (const Shortfall& each : result->workloads) {
      workloads.rows.push_back({drill, each.kind + " " + each.name, std::string(StateOf(each)), RunningOf(each),
                                each.reason, ListRemedies(each.remedies)});
    }
    for (const Shortfall& each : result->unknown)
      workloads.rows.push_back({drill, each.kind + " " + each.name, "unknown", "", each.reason, ""});
    for (const DrillResult::Blocked& each : result->blocked)
      blocked.rows.push_back({drill, each.pod, each.node, each.reason, ListRemedies(each.remedies)});
    for (const Shortfall& each : result->down_until_replaced)
      interrupted.rows.push_back({drill, each.kind + " " + each.name, RunningOf(each)});
    for (const DrillResult::Breach& each : result->under_budget) {
      breaches.rows.push_back({drill, each.budget, std::to_string(each.desired), std::to_string(each.lowest),
                               std::to_string(each.healthy)});
    }
  }
  // The drill that ranks worst need not have the most of each.
  const auto figure = [&](std::string_view label, const auto& count_in) {
    size_t count = 0;
    for (const DrillResult& each : results) count = std::max(count, static_cast<size_t>(std::invoke(count_in, each)));
    return Page::Figure{fmt::format("{}{}", label, results.size() > 1 ? " at worst" : ""), std::to_string(count),
                        count > 0 ? Tone::kBad : Tone::kGood};
  };
  Page page{.kind = kind == Drill::Kind::kOutage ? "Outage drill" : "Drain drill",
            .headline = DrillHeadline(kind, results),
            .context = question,
            .figures = {figure("Workloads down", &DrillResult::CountDown),
                        figure("Workloads short",
                               [](const DrillResult& each) { return each.workloads.size() - each.CountDown(); }),
                        figure("Pods missing", &DrillResult::CountMissingPods)},
            .listings = {drills, workloads, blocked, interrupted, breaches, WarningListing(WarningsOf(results))}};
  if (kind == Drill::Kind::kDrain)
    page.figures.push_back(figure("Pods blocked", [](const DrillResult& each) { return each.blocked.size(); }));
  return page;
}

}  // namespace stowage
