#include "report/order_report.h"

#include <algorithm>
#include <cctype>

#include "base/text.h"
#include "report/table.h"

namespace stowage {
namespace {

struct Ranking {
  const Cluster& cluster;
  const EvictionOrder& order;
  const ResourceList& excess;
  const PodRanker& ranker;
  std::vector<RankedPod> pods;

  // The last pod has no next, so it gets the key that puts it after the one before.
  std::string_view DecidedBy(size_t i) const {
    if (pods.size() == 1) return "name";
    return ranker.DecidedBy(pods[i], pods[i + 1 < pods.size() ? i + 1 : i - 1]);
  }
};

void WriteOrderJson(const Ranking& ranking, Output& out) {
  JsonWriter& json = out.json().BeginObject().BeginArray("pods");
  for (size_t i = 0; i < ranking.pods.size(); ++i) {
    out.FlushJson();
    const Pod& pod = ranking.cluster.pod(ranking.pods[i].pod);
    json.BeginObject().Member("pod", pod.meta.Key()).Member("node", pod.node_name);
    json.Member("decidedBy", ranking.DecidedBy(i)).BeginObject("keys");
    for (const EvictionOrder::Link& link : ranking.order.chain) {
      const std::string value = ranking.ranker.Describe(ranking.pods[i].pod, link.key, ranking.excess);
      if (!value.empty()) json.Member(NameOf(link.key), value);
    }
    json.EndObject().EndObject();
  }
  json.EndArray().EndObject();
}

void PrintOrder(const Ranking& ranking, Output& out) {
  if (ranking.pods.empty()) return out.Line("There is no bound pod to put in order.");
  std::vector<std::string> headings = {"#", "POD", "NODE"};
  std::vector<OrderKey> shown;  // A key on which all pods agree says nothing.
  for (size_t link = 0; link < ranking.order.chain.size(); ++link) {
    const auto differs = [&](const RankedPod& pod) { return pod.keys[link] != ranking.pods[0].keys[link]; };
    if (std::ranges::none_of(ranking.pods, differs)) continue;
    shown.push_back(ranking.order.chain[link].key);
    std::string& heading = headings.emplace_back(shown.back() == OrderKey::kAge ? "created" : NameOf(shown.back()));
    for (char& letter : heading) letter = static_cast<char>(std::toupper(letter));
  }
  headings.emplace_back("DECIDED BY");
  Table table(std::move(headings));
  for (size_t i = 0; i < ranking.pods.size(); ++i) {
    const Pod& pod = ranking.cluster.pod(ranking.pods[i].pod);
    std::vector<std::string> row = {std::to_string(i + 1), pod.meta.Key(), pod.node_name};
    for (const OrderKey key : shown) row.push_back(ranking.ranker.Describe(ranking.pods[i].pod, key, ranking.excess));
    row.emplace_back(ranking.DecidedBy(i));
    table.Add(std::move(row));
  }
  table.PrintSome(30, "pod", out);
  out.Line();
  out.Line(fmt::format("{}; the first is evicted first.", Counted(ranking.pods.size(), "pod")), Tone::kFaint);
}

}  // namespace

void ReportOrder(const Cluster& cluster, std::span<const PodId> pods, const EvictionOrder& order,
                 const ResourceList& excess, Output& out) {
  const PodRanker ranker(cluster, order);
  const Ranking ranking{cluster, order, excess, ranker, ranker.Rank(pods, excess)};
  (out.format() == Format::kTable ? PrintOrder : WriteOrderJson)(ranking, out);
}

}  // namespace stowage
