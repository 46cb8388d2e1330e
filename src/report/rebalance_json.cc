#include <cmath>

#include "report/parts.h"
#include "report/rebalance_report.h"
#include "report/search_report.h"

namespace stowage {
namespace {

void WritePercents(std::string_view key, const UtilizationReport& report, const std::vector<double>& percents,
                   JsonWriter& json) {
  json.BeginObject(key);
  for (size_t i = 0; i < percents.size(); ++i) json.Member(report.resources[i], std::round(percents[i] * 100) / 100);
  json.EndObject();
}

void WriteLoad(std::string_view key, const UtilizationReport& report, const UtilizationReport::Load& load,
               JsonWriter& json) {
  json.BeginObject(key).Member("class", NameOf(load.node_class));
  WritePercents("percent", report, load.percent, json);
  json.EndObject();
}

void WriteUtilization(const UtilizationReport& report, Output& out) {
  JsonWriter& json = out.json().BeginObject().Member("strategy", report.strategy).Member("profile", report.profile);
  if (!report.subject.empty()) json.Member("subject", report.subject);
  json.Member("basis", report.measured ? "measured" : "requested");
  WritePercents("thresholds", report, report.lower, json);
  if (!report.upper.empty()) WritePercents("targetThresholds", report, report.upper, json);
  json.BeginArray("nodes");
  for (const UtilizationReport::Row& row : report.nodes) {
    out.FlushJson();
    json.BeginObject().Member("node", row.node).Member("reason", row.reason);
    if (!row.blocker.empty()) json.Member("blocker", row.blocker);
    WriteLoad("before", report, row.before, json);
    WriteLoad("after", report, row.after, json);
    json.EndObject();
  }
  json.EndArray().EndObject();
}

}  // namespace

void WriteMove(const Move& move, JsonWriter& json) {
  json.Member("pod", move.pod).Member("from", move.from);
  if (!move.to.empty()) json.Member("to", move.to);
  json.Member("strategy", move.strategy).Member("wave", move.wave);
  json.Member("profile", move.profile).Member("reason", move.reason);
  if (move.other_landings > 0) json.Member("otherLandings", move.other_landings);
  if (!move.waits_for.empty()) json.Member("waitsFor", move.waits_for);
  if (move.awaits_node) json.Member("awaitsNewNode", true);
  if (move.only_replica) json.Member("onlyReplica", true);
  WriteAllocation(ObjectMeta::OfKey(move.pod), move.allocation.get(), json);
}

void WritePassResult(const PassResult& result, JsonWriter& json) {
  json.BeginArray("applied");
  for (const MoveResult& each : result.moves) {
    WriteMove(each.move, json.BeginObject());
    json.Member("outcome", NameOf(each.outcome));
    if (!each.landed.empty()) json.Member("landed", each.landed);
    if (!each.reason.empty()) json.Member("message", each.reason);
    json.EndObject();
  }
  json.EndArray();
  if (!result.stopped.empty()) json.Member("stopped", result.stopped);
}

void WritePlan(const Plan& plan, const PassResult* result, Output& out) {
  JsonWriter& json = out.json().BeginObject().Member("mode", NameOf(plan.mode)).BeginArray("moves");
  for (const Move& move : plan.moves) {
    out.FlushJson();
    WriteMove(move, json.BeginObject());
    json.EndObject();
  }
  json.EndArray().BeginArray("kept");
  for (const KeptPod& kept : plan.kept) {
    out.FlushJson();
    json.BeginObject().Member("pod", kept.pod).Member("reason", kept.reason);
    json.Member("node", kept.node).Member("strategy", kept.strategy).EndObject();
  }
  json.EndArray().ArrayMember("underutilized", plan.NodesIn(NodeClass::kUnderutilized));
  json.ArrayMember("overutilized", plan.NodesIn(NodeClass::kOverutilized)).BeginArray("utilization");
  for (const UtilizationReport& report : plan.utilization) WriteUtilization(report, out);
  json.EndArray().ArrayMember("notes", plan.notes);
  WriteSearchOutcomes(plan, out);
  if (result) WritePassResult(*result, json);
  json.EndObject();
}

}  // namespace stowage
