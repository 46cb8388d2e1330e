#include "report/rehearsal_parts.h"

#include "base/text.h"

namespace stowage {

void WriteRemedies(const std::vector<Remedy>& remedies, JsonWriter& json) {
  if (remedies.empty()) return;
  json.BeginArray("fixes");
  for (const Remedy& each : remedies)
    json.BeginObject().Member("kind", each.kind).Member("summary", each.summary).EndObject();
  json.EndArray();
}

void WriteShortfalls(std::string_view key, const std::vector<Shortfall>& shortfalls, JsonWriter& json) {
  json.BeginArray(key);
  for (const Shortfall& each : shortfalls) {
    json.BeginObject().Member("kind", each.kind).Member("name", each.name);
    json.Member("replicas", each.replicas).Member("running", each.running);
    if (each.running_before > 0) json.Member("runningBefore", each.running_before);
    if (!each.reason.empty()) json.Member("reason", each.reason);
    WriteRemedies(each.remedies, json);
    json.EndObject();
  }
  json.EndArray();
}

void PrintReason(std::string_view reason, const std::vector<Remedy>& remedies, Output& out) {
  constexpr size_t kUnderText = 7;
  out.Line(fmt::format("  Why: {}.", reason), Tone::kPlain, kUnderText);
  for (const Remedy& each : remedies)
    out.Line(fmt::format("  {} {}", &each == remedies.data() ? "Fix:" : " or:", each.summary), Tone::kPlain,
             kUnderText);
}

std::string ListRemedies(const std::vector<Remedy>& remedies) {
  std::vector<std::string> lines;
  lines.reserve(remedies.size());
  for (const Remedy& each : remedies) lines.push_back("• " + each.summary);
  return Join(lines, "\n");
}

std::string RunningOf(const Shortfall& shortfall) {
  const bool was_short = shortfall.running_before > 0 && shortfall.running_before < shortfall.replicas;
  return fmt::format("{} of {}{}", shortfall.running, shortfall.replicas,
                     was_short ? fmt::format(" (was {})", shortfall.running_before) : "");
}

Page::Listing WarningListing(const std::vector<std::string>& warnings) {
  Page::Listing listing{"Warnings", "What the answer assumes or leaves out.", {"Warning"}};
  for (const std::string& warning : warnings) listing.rows.push_back({warning});
  return listing;
}

}  // namespace stowage
