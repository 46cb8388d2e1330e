#include "report/html/explain_page.h"

#include <string>
#include <vector>

#include "base/text.h"
#include "report/explain_report.h"

namespace stowage {
namespace {

std::string ListFixes(const Cluster& cluster, const Explanation& explanation) {
  std::vector<std::string> fixes;
  if (explanation.gang) {
    fixes = explanation.gang->remedies;
  } else {
    for (const Fix& fix : explanation.fixes) fixes.push_back(fix.summary);
  }
  if (explanation.room) {
    fixes.push_back(fmt::format("Make {}, which `stowage make-room {}` plans.",
                                Counted(explanation.room->moves, "move"), cluster.pod(explanation.pod).meta.Key()));
  }
  return fixes.empty() ? "" : "• " + Join(fixes, "\n• ");
}

bool CannotRunNow(const Cluster& cluster, const Explanation& explanation) {
  return cluster.pod(explanation.pod).AwaitsStart() || explanation.skipped ||
         explanation.decision.kind != Decision::Kind::kFits;
}

}  // namespace

Page ExplainPage(const Cluster& cluster, std::span<const ExplainedPods> groups) {
  Page::Listing pods{"Pods",
                     "Each is judged alone, and a running one as its replacement would be. Any one fix is enough.",
                     {"Workload", "Pods", "In short", "What would make it fit"}};
  Page::Listing nearest{"Nearest nodes", "What each lacks for the pod.", {"Workload", "Node", "Why not"}};
  size_t all = 0;
  size_t troubled = 0;
  for (const auto& [replicas, explanation] : groups) {
    const std::string name = replicas.workload.Key();
    all += replicas.pods.size();
    troubled += CannotRunNow(cluster, explanation) ? replicas.pods.size() : 0;
    std::string verdict = SumUp(cluster, explanation);
    if (explanation.not_replaced) verdict += "\nNo replacement would be scheduled: " + *explanation.not_replaced;
    if (explanation.unknown_landing) verdict += "\nThis is a guess: " + *explanation.unknown_landing;
    pods.rows.push_back({name, std::to_string(replicas.pods.size()), verdict, ListFixes(cluster, explanation)});
    for (const NearMiss& miss : explanation.nearest)
      nearest.rows.push_back({name, cluster.nodes().NameOf(miss.node), Join(miss.shortfalls, "; ")});
  }
  return {.kind = "Explanation",
          .headline = all == 0        ? "No pod is pending"
                      : troubled == 0 ? Counted(all, "pod") + " would fit, each judged alone"
                                      : fmt::format("{} of {} cannot start now", troubled, Counted(all, "pod")),
          .context = "The cluster was not changed.",
          .listings = {std::move(pods), std::move(nearest)}};
}

}  // namespace stowage
