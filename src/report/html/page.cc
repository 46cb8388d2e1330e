#include "report/html/page.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "base/text.h"
#include "page_assets.h"

namespace stowage {
namespace {

std::string_view StyleOf(Tone tone) { return tone == Tone::kGood ? "good" : tone == Tone::kBad ? "bad" : ""; }

void WritePercents(std::string_view key, const std::vector<double>& percents, JsonWriter& json) {
  json.BeginArray(key);
  // Cut and not rounded, since the page rounds again: 12.46 must not become 13.
  for (const double percent : percents) json.Value(std::floor(percent * 10) / 10);
  json.EndArray();
}

// The nodes in trouble come first, then those that are mended; within each, those that change most, then the fullest.
std::vector<const Page::Load::Row*> ByInterest(const Page::Load& load) {
  std::vector<std::pair<std::tuple<bool, bool, double, double>, const Page::Load::Row*>> ranked;
  for (const Page::Load::Row& row : load.rows) {
    double change = 0;
    double fullest = 0;
    for (size_t i = 0; i < row.after.size(); ++i) {
      change = std::max(change, std::abs(row.after[i] - row.before[i]));
      fullest = std::max(fullest, row.after[i]);
    }
    ranked.push_back({{row.tone != Tone::kBad, row.tone != Tone::kGood, -change, -fullest}, &row});
  }
  std::ranges::sort(ranked);
  std::vector<const Page::Load::Row*> rows(ranked.size());
  std::ranges::transform(ranked, rows.begin(), [](const auto& each) { return each.second; });
  return rows;
}

void WriteLoad(const Page::Load& load, JsonWriter& json) {
  json.BeginObject().Member("title", load.title).Member("about", load.about).ArrayMember("resources", load.resources);
  WritePercents("lower", load.lower, json);
  WritePercents("upper", load.upper, json);
  json.BeginArray("nodes");
  for (const Page::Load::Row* row : ByInterest(load)) {
    json.BeginObject().Member("name", row->node).Member("state", row->state).Member("tone", StyleOf(row->tone));
    WritePercents("before", row->before, json);
    WritePercents("after", row->after, json);
    json.Member("pool", row->place[0]).Member("zone", row->place[1]).Member("note", row->note).EndObject();
  }
  json.EndArray().EndObject();
}

void WriteListing(const Page::Listing& listing, JsonWriter& json) {
  json.BeginObject().Member("title", listing.title).Member("about", listing.about).Member("urgent", listing.urgent);
  json.ArrayMember("columns", listing.columns).BeginArray("rows");
  for (const std::vector<std::string>& row : listing.rows) {
    json.BeginArray();
    for (const std::string& cell : row) json.Value(cell);
    json.EndArray();
  }
  json.EndArray().EndObject();
}

void WriteGpuNode(const Page::GpuNode& node, JsonWriter& json) {
  json.BeginObject().Member("name", node.node).BeginArray("cards");
  for (const Page::GpuNode::Use& gpu : node.gpus) {
    json.BeginObject().Member("index", gpu.index).Member("before", gpu.before).Member("after", gpu.after);
    json.Member("healthy", gpu.healthy).EndObject();
  }
  json.EndArray().EndObject();
}

std::string DataOf(const Page& page, Time made) {
  JsonWriter json;
  json.BeginObject().Member("kind", page.kind).Member("headline", page.headline).Member("question", page.question);
  const std::string time = FormatTime(made);
  json.Member("context", fmt::format("{} Made on {} at {} UTC.", page.context, time.substr(0, 10), time.substr(11, 5)));
  json.BeginArray("figures");
  for (const Page::Figure& figure : page.figures) {
    json.BeginObject().Member("label", figure.label).Member("value", figure.value);
    json.Member("tone", StyleOf(figure.tone)).EndObject();
  }
  json.EndArray().BeginArray("loads");
  for (const Page::Load& load : page.loads) {
    if (!load.rows.empty() && !load.resources.empty()) WriteLoad(load, json);
  }
  json.EndArray().BeginArray("tables");
  for (const Page::Listing& listing : page.listings) {
    if (!listing.rows.empty()) WriteListing(listing, json);
  }
  json.EndArray().BeginArray("gpus");
  for (const Page::GpuNode& node : page.gpus) WriteGpuNode(node, json);
  return json.EndArray().EndObject().Take();
}

}  // namespace

std::string RenderPage(const Page& page, Time made) {
  // With no "<" in it, no name can end the script element that holds the data.
  const std::string data = Join(Split(DataOf(page, made), "<"), "\\u003c");
  return fmt::format(fmt::runtime(kPageHtml), fmt::arg("css", kPageCss), fmt::arg("js", kPageJs),
                     fmt::arg("data", data));
}

}  // namespace stowage
