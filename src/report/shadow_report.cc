#include "report/shadow_report.h"

#include <numeric>

#include "base/text.h"

namespace stowage {
namespace {

std::string_view VerdictName(BindVerdict::Kind kind) { return BindVerdict::kNames.at(static_cast<size_t>(kind)); }

void WriteTallyJson(const BindTally& tally, size_t total, JsonWriter& json) {
  json.BeginObject().Member("binds", total);
  for (size_t i = 0; i < tally.binds.size(); ++i) json.Member(BindVerdict::kNames.at(i), tally.binds.at(i));
  json.Member("reordered", tally.reordered).BeginArray("differences");
  for (const auto& [key, group] : tally.differences) {
    json.BeginObject().Member("verdict", VerdictName(key.first));
    if (!key.second.empty()) json.Member("plugin", key.second);
    json.Member("binds", group.binds).BeginObject("example");
    json.Member("pod", group.pod).Member("node", group.node).Member("reason", group.reason).EndObject().EndObject();
  }
  json.EndArray().EndObject();
}

}  // namespace

void WriteShadowSummary(const BindTally& tally, Output& out) {
  const size_t total = std::accumulate(tally.binds.begin(), tally.binds.end(), size_t{0});
  if (out.format() != Format::kTable) return WriteTallyJson(tally, total, out.json());
  const auto& [first, feasible, refused, unjudged] = tally.binds;
  out.Line(fmt::format("{}: {} ranked first, {} feasible but not first, {} refused, {} not judged.",
                       Counted(total, "bind"), first, feasible, refused, unjudged),
           refused > 0 ? Tone::kBad : Tone::kHeading);
  if (tally.reordered > 0) {
    out.Line(fmt::format("{} raced with others, and {} judged in the order of the queue.",
                         Counted(tally.reordered, "bind"), tally.reordered == 1 ? "was" : "were"));
  }
  for (const auto& [key, group] : tally.differences) {
    out.Line();
    out.Line(
        fmt::format("{} {}{}", group.binds, VerdictName(key.first), key.second.empty() ? "" : ", by " + key.second));
    out.Line(fmt::format("  such as {} on {}:", group.pod, group.node));
    out.Line("  " + group.reason, Tone::kFaint);
  }
}

}  // namespace stowage
