#include <array>
#include <cmath>

#include "report/parts.h"
#include "report/rebalance_report.h"
#include "report/search_report.h"

namespace stowage {
namespace {

double RoundedTo(double steps, double number) { return std::round(number * steps) / steps; }

void WritePoolState(std::string_view key, const PoolChange::State& state, bool has_cost, JsonWriter& json) {
  json.BeginObject(key).Member("nodes", state.nodes);
  if (has_cost) json.Member("cost", RoundedTo(1e6, state.cost));
  json.BeginObject("percent");
  for (const auto& [name, percent] : {std::pair("cpu", state.cpu), {"memory", state.memory}, {"gpu", state.gpu}}) {
    if (percent) json.Member(name, RoundedTo(100, *percent));
  }
  json.EndObject().EndObject();
}

void WritePoolsAndEnd(const std::vector<PoolChange>& pools, SearchEnd end, bool has_cost, JsonWriter& json) {
  constexpr std::array kEnds = {"optimal", "limit", "exhausted", "interrupted"};
  json.Member("searchEnded", kEnds.at(static_cast<size_t>(end))).BeginArray("pools");
  for (const PoolChange& change : pools) {
    json.BeginObject().Member("pool", change.pool);
    WritePoolState("before", change.before, has_cost, json);
    WritePoolState("after", change.after, has_cost, json);
    json.EndObject();
  }
  json.EndArray();
}

void WriteShrink(const ShrinkOutcome& outcome, Output& out) {
  JsonWriter& json = out.json().BeginArray("freed");
  for (const ShrinkOutcome::Row& row : outcome.freed) json.Value(row.node);
  json.EndArray().Member("saving", outcome.saving).Member("bound", outcome.bound).Member("priced", outcome.is_priced);
  if (outcome.steered_saving) json.Member("steeredSaving", *outcome.steered_saving);
  json.BeginArray("nodes");
  for (const std::vector<ShrinkOutcome::Row>* rows : {&outcome.freed, &outcome.staying}) {
    for (const ShrinkOutcome::Row& row : *rows) {
      out.FlushJson();
      json.BeginObject().Member("node", row.node).Member("pool", row.pool).Member("cost", row.cost);
      json.Member("freed", rows == &outcome.freed).Member("moves", row.moves);
      if (!row.held_by.empty()) json.Member("heldBy", row.held_by);
      json.EndObject();
    }
  }
  json.EndArray();
}

void WriteRoom(const RoomOutcome& outcome, JsonWriter& json) {
  json.BeginArray("placements");
  for (const RoomOutcome::Admitted& each : outcome.admitted) {
    WriteAllocation(ObjectMeta::OfKey(each.pod), each.allocation.get(),
                    json.BeginObject().Member("pod", each.pod).Member("node", each.node));
    json.EndObject();
  }
  json.EndArray().BeginArray("unschedulable");
  for (const RoomOutcome::Left& each : outcome.left)
    json.BeginObject().Member("pod", each.pod).Member("message", each.reason).EndObject();
  json.EndArray();
  if (outcome.steered_pods) json.Member("steeredPlacements", *outcome.steered_pods);
}

}  // namespace

void WriteSearchOutcomes(const Plan& plan, Output& out) {
  if (plan.room) WriteRoom(*plan.room, out.json());
  if (plan.shrink) {
    WriteShrink(*plan.shrink, out);
    WritePoolsAndEnd(plan.shrink->pools, plan.shrink->end, true, out.json());
  } else if (plan.room) {
    WritePoolsAndEnd(plan.room->pools, plan.room->end, false, out.json());
  }
}

void WriteSearchPlan(const Plan& plan, Output& out) {
  JsonWriter& json = out.json().BeginObject().Member("mode", NameOf(plan.mode)).BeginArray("moves");
  for (const Move& move : plan.moves) {
    out.FlushJson();
    WriteMove(move, json.BeginObject());
    json.EndObject();
  }
  json.EndArray().ArrayMember("cordons", plan.cordons);
  WriteSearchOutcomes(plan, out);
  json.ArrayMember("notes", plan.notes).EndObject();
}

}  // namespace stowage
