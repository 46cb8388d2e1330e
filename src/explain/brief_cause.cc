#include "explain/brief_cause.h"

#include <algorithm>

#include "base/text.h"
#include "explain/nearness.h"
#include "plugins/volumes/unready_claims.h"

namespace stowage {
namespace {

std::string WithoutSubject(std::string_view reason) {
  constexpr std::string_view kSubject = "node(s) ";
  return std::string(reason.substr(reason.starts_with(kSubject) ? kSubject.size() : 0));
}

// Rules that no node meets are most likely a slip, so this quotes the rule.
std::string WhyNearestIsRuledOut(Scheduler& scheduler, PodId pod, const Diagnosis& diagnosis) {
  const NodeId nearest = NodesByNearness(scheduler, pod, diagnosis)[0];
  const Rejection& rejection = *std::ranges::max_element(diagnosis.rejections, {}, [&](const Rejection& each) {
    return std::pair(each.nodes.Has(nearest), each.resolvable_by == ResolvableBy::kNothing);
  });
  const std::vector<EnabledPlugin<FilterPlugin>>& filters = scheduler.ProfileOf(pod).framework->plugins().filters;
  const auto filter = std::ranges::find(filters, rejection.plugin, &EnabledPlugin<FilterPlugin>::name);
  const std::string exact =
      filter == filters.end() ? "" : filter->plugin->ExplainRejection(scheduler.cluster().ClassOf(pod), nearest);
  return exact.empty() ? WithoutSubject(rejection.reason) : exact;
}

}  // namespace

std::optional<std::string> WhyTooLarge(const Scheduler& scheduler, PodId pod, const Diagnosis& diagnosis) {
  const Cluster& cluster = scheduler.cluster();
  const NodeMask meant = cluster.nodes().all() - UnresolvableNodes(diagnosis);
  if (meant.None()) return std::nullopt;
  for (const PodResources::Amount& need : scheduler.ProfileOf(pod).framework->CountedResources(cluster.ClassOf(pod))) {
    const ResourceColumn& column = cluster.resources()[need.resource];
    int64_t largest = 0;
    for (const NodeId node : meant) {
      largest = std::max(largest, column.Allocatable(node));
      if (largest >= need.requested) break;
    }
    if (largest >= need.requested) continue;
    return fmt::format("it asks for {} {}, and the largest node that it may use has {}",
                       FormatAmount(column.name(), need.requested), column.name(),
                       FormatAmount(column.name(), largest));
  }
  return std::nullopt;
}

std::string BriefCause(Scheduler& scheduler, PodId pod, const Diagnosis& diagnosis) {
  const Cluster& cluster = scheduler.cluster();
  if (const auto claims = ExplainUnreadyClaims(cluster.ClassOf(pod), cluster.objects()); !claims.empty())
    return claims[0];
  if (diagnosis.pre_filter_message) return *diagnosis.pre_filter_message;
  if (diagnosis.rejections.empty()) return diagnosis.Message();
  if (std::optional<std::string> cause = WhyTooLarge(scheduler, pod, diagnosis)) return std::move(*cause);

  const NodeMask meant = cluster.nodes().all() - UnresolvableNodes(diagnosis);
  if (meant.None()) return "nearest node: " + WhyNearestIsRuledOut(scheduler, pod, diagnosis);
  const auto count = [&](const Rejection& each) { return (each.nodes & meant).Count(); };
  const Rejection& commonest = *std::ranges::max_element(diagnosis.rejections, {}, count);
  const std::string nodes = fmt::format("{} of {}", count(commonest), Counted(meant.Count(), "node"));
  const std::string rest = WithoutSubject(commonest.reason);
  return rest == commonest.reason ? fmt::format("{} on {}", rest, nodes) : fmt::format("{} {}", nodes, rest);
}

}  // namespace stowage
