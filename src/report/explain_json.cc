#include <array>

#include "report/explain_report.h"
#include "report/parts.h"

namespace stowage {
namespace {

void WriteNodeVerdict(const Cluster& cluster, const Explanation& explanation, NodeId node, JsonWriter& json) {
  const bool feasible = explanation.diagnosis.feasible.Has(node);
  json.BeginObject().Member("node", cluster.nodes().NameOf(node)).Member("feasible", feasible);
  if (feasible) {
    json.BeginObject("scores");
    for (const ScoreTable::Row& row : explanation.scores.rows) json.Member(row.plugin, row.points[node]);
    json.EndObject().Member("total", explanation.scores.TotalOf(node));
  } else {
    json.BeginArray("rejections");
    for (const Rejection& rejection : explanation.diagnosis.rejections) {
      if (!rejection.nodes.Has(node)) continue;
      json.BeginObject().Member("plugin", rejection.plugin).Member("reason", rejection.reason).EndObject();
    }
    json.EndArray();
  }
  json.EndObject();
}

void WriteDepartures(const Cluster& cluster, const Fix& fix, JsonWriter& json) {
  std::vector<PodId> pods;
  json.BeginArray("moves");
  for (const auto& [pod, to] : fix.departures) {
    pods.push_back(pod);
    if (to)
      json.BeginObject()
          .Member("pod", cluster.pod(pod).meta.Key())
          .Member("to", cluster.nodes().NameOf(*to))
          .EndObject();
  }
  json.EndArray().ArrayMember("pods", SortedKeys(cluster, pods));
}

void WriteAmounts(std::string_view key, const ResourceList& amounts, JsonWriter& json) {
  if (amounts.empty()) return;
  json.BeginObject(key);
  for (const ResourceList::Entry& each : amounts) json.Member(each.name, FormatAmount(each.name, each.Amount()));
  json.EndObject();
}

void WriteFix(const Cluster& cluster, const Fix& fix, JsonWriter& json) {
  constexpr std::array kKinds = {"lower-requests", "add-tolerations", "relax-rules",   "uncordon",
                                 "free-pods",      "add-node",        "several-edits", "add-larger-node"};
  json.BeginObject().Member("kind", kKinds.at(static_cast<size_t>(fix.kind))).Member("summary", fix.summary);
  json.Member(fix.AddsNode() ? "like" : "node", cluster.nodes().NameOf(fix.node));
  WriteAmounts("requests", fix.requests, json);
  WriteAmounts("allocatable", fix.allocatable, json);
  if (!fix.taints.empty()) {
    json.BeginArray("taints");
    for (const Taint& taint : fix.taints) json.Value(taint.ToString());
    json.EndArray();
  }
  if (!fix.departures.empty()) WriteDepartures(cluster, fix, json);
  if (!fix.replicas.empty()) json.ArrayMember("replicas", SortedKeys(cluster, fix.replicas));
  json.EndObject();
}

void WriteGangVerdict(const GangVerdict& gang, JsonWriter& json) {
  json.BeginObject("gang").Member("name", gang.title).Member("minimum", gang.minimum).Member("fitting", gang.fitting);
  json.ArrayMember("remedies", gang.remedies).EndObject();
}

}  // namespace

void WriteAdvice(const Cluster& cluster, const Explanation& explanation, JsonWriter& json) {
  if (explanation.gang && !explanation.skipped) WriteGangVerdict(*explanation.gang, json);
  if (!explanation.causes.empty()) json.ArrayMember("causes", explanation.causes);
  json.BeginArray("nearest");
  for (const NearMiss& miss : explanation.nearest) {
    json.BeginObject()
        .Member("node", cluster.nodes().NameOf(miss.node))
        .ArrayMember("shortfalls", miss.shortfalls)
        .EndObject();
  }
  json.EndArray().BeginArray("fixes");
  for (const Fix& fix : explanation.fixes) WriteFix(cluster, fix, json);
  json.EndArray();
}

void WriteExplanation(const Cluster& cluster, const Explanation& explanation, JsonWriter& json) {
  const Pod& pod = cluster.pod(explanation.pod);
  json.BeginObject().Member("pod", pod.meta.Key());
  if (!pod.node_name.empty()) json.Member("currentNode", pod.node_name).Member("state", DescribeState(pod));
  if (explanation.not_replaced) json.Member("notReplaced", *explanation.not_replaced);
  if (explanation.unknown_landing) json.Member("unknownLanding", *explanation.unknown_landing);
  if (explanation.skipped) {
    json.Member("skipped", *explanation.skipped).BeginArray("nodes").EndArray().EndObject();
    return;
  }
  const Decision& decision = explanation.decision;
  if (decision.kind == Decision::Kind::kFits) {
    json.Member("node", cluster.nodes().NameOf(decision.node));
    WriteAllocation(pod.meta, decision.allocation.get(), json);
    if (explanation.gang) WriteGangVerdict(*explanation.gang, json);
  } else {
    json.Member("message", explanation.gang ? explanation.gang->message : explanation.diagnosis.Message());
    WriteAdvice(cluster, explanation, json);
  }
  if (decision.kind == Decision::Kind::kPreempts || decision.kind == Decision::Kind::kAwaitsVictims) {
    json.BeginObject(decision.kind == Decision::Kind::kPreempts ? "preemption" : "awaiting");
    json.Member("node", cluster.nodes().NameOf(decision.node))
        .ArrayMember("victims", SortedKeys(cluster, decision.victims));
    json.EndObject();
  }
  if (const auto& room = explanation.room)
    json.BeginObject("makeRoom").Member("node", room->node).Member("moves", room->moves).EndObject();
  json.BeginArray("nodes");
  for (const NodeId node : cluster.nodes().all()) WriteNodeVerdict(cluster, explanation, node, json);
  json.EndArray().EndObject();
}

}  // namespace stowage
