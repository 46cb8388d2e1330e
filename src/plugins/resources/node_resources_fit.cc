#include "plugins/resources/node_resources_fit.h"

#include <algorithm>

#include "base/text.h"
#include "dra/extended_resources.h"
#include "plugins/resources/score_shape.h"

namespace stowage {
namespace {

FitStrategy DecodeStrategy(Field field) {
  const auto kind = field["type"].OneOf({"LeastAllocated", "MostAllocated", "RequestedToCapacityRatio"});
  if (field && !kind) field["type"].Reject("is missing; use LeastAllocated, MostAllocated or RequestedToCapacityRatio");
  FitStrategy strategy{.kind = static_cast<FitStrategy::Kind>(kind.value_or(0))};
  const Field points = field["requestedToCapacityRatio"]["shape"];
  const std::optional<ScoreShape> shape = DecodeScoreShape(points);
  if (strategy.kind != FitStrategy::Kind::kRequestedToCapacityRatio) return strategy;
  if (!shape) points.Reject("needs a shape of at least one point, such as {{utilization: 100, score: 10}}");
  strategy.score_by_percent = shape.value_or(ScoreShape());
  return strategy;
}

}  // namespace

NodeResourcesFit::NodeResourcesFit(const PluginContext& context)
    : cluster_(context.cluster),
      ignored_resources_(context.args["ignoredResources"].Strings()),
      ignored_groups_(context.args["ignoredResourceGroups"].Strings()),
      strategy_(DecodeStrategy(context.args["scoringStrategy"])),
      scored_(context.args["scoringStrategy"]["resources"], 100, context.cluster.resources()) {
  for (const Field group : context.args["ignoredResourceGroups"].Items()) {
    if (group.Text().find('/') != std::string_view::npos)
      group.Reject("a group is the part before the slash, as in nvidia.com");
  }
  if (!context.resources_left_to_extenders.empty()) ignored_resources_ = context.resources_left_to_extenders;
  ignored_resources_.insert(ignored_resources_.end(), context.delegated_resources.begin(),
                            context.delegated_resources.end());
  if (Contains(context.delegated_resources, dra::kBackedResources)) backed_ = &cluster_.index<dra::ExtendedResources>();
}

uint64_t NodeResourcesFit::Revision() { return backed_ ? backed_->revision() : 0; }

bool NodeResourcesFit::IsBackedByDevices(const PodResources::Amount& amount) const {
  return amount.resource > ResourceId::kEphemeralStorage && backed_ &&
         backed_->ClassOf(cluster_.resources()[amount.resource].name());
}

std::optional<std::string> NodeResourcesFit::PreFilter(const PodClass& pod, FeasibleNodes& /*feasible*/) {
  if (cluster_.features().sidecar_containers || std::ranges::none_of(pod.spec->init_containers, &Container::sidecar))
    return std::nullopt;
  return "Pod has a restartable init container and the SidecarContainers feature is disabled";
}

bool NodeResourcesFit::Counts(const PodResources::Amount& amount) const {
  if (amount.resource <= ResourceId::kEphemeralStorage) return amount.requested > 0;
  const std::string_view name = cluster_.resources()[amount.resource].name();
  return !IsExtendedResource(name) ||
         !(Contains(ignored_resources_, name) || Contains(ignored_groups_, name.substr(0, name.find('/'))));
}

std::vector<PodResources::Amount> NodeResourcesFit::CountedResources(const PodClass& pod) {
  std::vector<PodResources::Amount> counted(pod.resources.amounts.begin(), pod.resources.amounts.end());
  std::erase_if(counted,
                [&](const PodResources::Amount& amount) { return !Counts(amount) || IsBackedByDevices(amount); });
  return counted;
}

void NodeResourcesFit::Filter(const PodClass& pod, FeasibleNodes& feasible) {
  needs_.clear();
  for (const PodResources::Amount& amount : pod.resources.amounts) {
    if (!Counts(amount)) continue;
    const ResourceColumn& column = cluster_.resources()[amount.resource];
    if (!IsBackedByDevices(amount)) {
      needs_.push_back({&column, amount.requested});
      continue;
    }
    roomy_ = feasible.evaluated();
    for (const NodeId node : roomy_ & backed_->NodesWithPlugin(column.name()))
      roomy_.Set(node, column.Free(node) >= amount.requested);
    feasible.RestrictWithExtraReason(roomy_, {column.shortage(), ResolvableBy::kPodRemoval});
  }
  // One pass for all the resources, unless each must give its own reason.
  if (!feasible.records_reasons()) return KeepNodesWithRoom(needs_, cluster_.fast_paths(), feasible.nodes_to_narrow());
  for (const ResourceTerm& need : needs_) {
    roomy_ = feasible.evaluated();
    KeepNodesWithRoom({&need, 1}, cluster_.fast_paths(), roomy_);
    feasible.RestrictWithExtraReason(roomy_, {need.column->shortage(), ResolvableBy::kFreeResources});
  }
}

std::string NodeResourcesFit::ExplainRejection(const PodClass& pod, NodeId node) {
  std::vector<std::string> parts;
  for (const PodResources::Amount& amount : pod.resources.amounts) {
    const ResourceColumn& column = cluster_.resources()[amount.resource];
    if (!Counts(amount) || (IsBackedByDevices(amount) && !backed_->NodesWithPlugin(column.name()).Has(node))) continue;
    const int64_t free = std::max<int64_t>(0, column.Free(node));
    if (free >= amount.requested) continue;
    if (column.Allocatable(node) == 0) {
      parts.push_back("has no " + column.name());
      continue;
    }
    const auto show = [&](int64_t value) { return FormatRoughly(column.name(), value); };
    parts.push_back(amount.resource == ResourceId::kPods
                        ? fmt::format("all {} pod slots are taken", column.Allocatable(node))
                        : fmt::format("{} {} short (asks {}, {} of {} free)", show(amount.requested - free),
                                      column.name(), show(amount.requested), show(free),
                                      show(column.Allocatable(node))));
  }
  return Join(parts, "; ");
}

void NodeResourcesFit::Score(const PodClass& pod, const NodeMask& nodes, NodeScores& scores) {
  AddFitScores(strategy_, scored_.For(pod.resources, &PodResources::Amount::scored_when_incoming),
               cluster_.fast_paths(), nodes, scores);
}

bool NodeResourcesFit::AddTo(ResourceFormula& formula, const PodClass& pod, int32_t weight) {
  formula.fit_strategy = &strategy_;
  formula.fit = scored_.For(pod.resources, &PodResources::Amount::scored_when_incoming);
  formula.fit_weight = weight;
  return true;
}

}  // namespace stowage
