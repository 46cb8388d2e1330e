#include "rebalance/policy/strategy_args.h"

#include <algorithm>

#include "base/text.h"
#include "rebalance/policy/pod_traits.h"

namespace stowage {

bool RemoveDuplicatesArgs::Covers(const Pod& pod) const {
  return !pod.meta.owners.empty() && !pod.meta.terminating && scope.Covers(pod) &&
         std::ranges::none_of(excluded_kinds, [&](const std::string& kind) { return pod.meta.HasOwnerOfKind(kind); });
}

std::string RemoveDuplicatesArgs::GroupOf(const Pod& pod) {
  std::vector<std::string_view> images;
  images.reserve(pod.spec->containers.size());
  for (const Container& container : pod.spec->containers) images.emplace_back(container.image);
  std::ranges::sort(images);
  return OwnerKeyOf(pod) + " " + Join(images, " ");
}

std::optional<std::string> RemoveDuplicatesArgs::EvictionReason(size_t pods_on_node, size_t share) {
  if (pods_on_node <= share) return std::nullopt;
  return fmt::format("{} replicas on its node, whose share is {}", pods_on_node, share);
}

RemoveDuplicatesArgs DecodeRemoveDuplicates(Field args) {
  return {DecodeNamespaces(args["namespaces"]), args["excludeOwnerKinds"].Strings()};
}

TopologySpreadArgs DecodeTopologySpread(Field args) {
  const std::vector<std::string> kinds = DecodeNames(args["constraints"], {"DoNotSchedule", "ScheduleAnyway"});
  return {.scope = DecodePodScope(args),
          .hard = kinds.empty() || Contains(kinds, "DoNotSchedule"),
          .soft = Contains(kinds, "ScheduleAnyway"),
          .needs_fit = args["topologyBalanceNodeFit"].Bool(true)};
}

bool NodeTaintsArgs::Violates(const Pod& pod, const Taint& taint) const {
  const auto lists = [&](const std::vector<std::string>& list) {
    return Contains(list, taint.key) || (!taint.value.empty() && Contains(list, taint.key + "=" + taint.value));
  };
  const bool counts = taint.effect == TaintEffect::kNoSchedule || (includes_soft && !taint.BarsScheduling());
  return counts && !lists(excluded) && (included.empty() || lists(included)) &&
         !Tolerates(*pod.spec->tolerations, taint);
}

std::optional<std::string> NodeTaintsArgs::EvictionReason(const Pod& pod, const Node& node) const {
  for (const Taint& taint : node.taints) {
    if (Violates(pod, taint)) return "does not tolerate " + taint.ToString();
  }
  return std::nullopt;
}

NodeTaintsArgs DecodeNodeTaints(Field args) {
  return {DecodePodScope(args), args["includePreferNoSchedule"].Bool(), args["includedTaints"].Strings(),
          args["excludedTaints"].Strings()};
}

bool NodeAffinityArgs::BreaksRequired(const Pod& pod, const Node& node) const {
  return required && pod.spec->node_constraints->required && !pod.spec->node_constraints->Allows(node.meta);
}

bool NodeAffinityArgs::MindsPreferences(const Pod& pod) const {
  return preferred && !pod.spec->node_constraints->preferred.empty() && scope.Covers(pod);
}

NodeAffinityArgs DecodeNodeAffinityArgs(Field args) {
  constexpr std::string_view kRequired = "requiredDuringSchedulingIgnoredDuringExecution";
  constexpr std::string_view kPreferred = "preferredDuringSchedulingIgnoredDuringExecution";
  const std::vector<std::string> types = DecodeNames(args["nodeAffinityType"], {kRequired, kPreferred});
  if (types.empty()) args["nodeAffinityType"].Reject("is missing; list {} or {}", kRequired, kPreferred);
  return {DecodePodScope(args), Contains(types, kRequired), Contains(types, kPreferred)};
}

PodAntiAffinityArgs DecodePodAntiAffinity(Field args) { return {DecodePodScope(args)}; }

}  // namespace stowage
