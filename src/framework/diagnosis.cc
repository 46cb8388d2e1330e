#include "framework/diagnosis.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/text.h"

namespace stowage {

std::vector<Rejection> Diagnosis::FirstRejections() const {
  std::vector<Rejection> first;
  NodeMask by_earlier_plugins(feasible.capacity());
  NodeMask by_this_plugin = by_earlier_plugins;
  for (size_t i = 0; i < rejections.size(); ++i) {
    const Rejection& rejection = rejections[i];
    if (i > 0 && (i == pre_filter_rejections || rejection.plugin != rejections[i - 1].plugin))
      by_earlier_plugins |= by_this_plugin;
    by_this_plugin |= rejection.nodes;
    if (rejection.nodes.IsSubsetOf(by_earlier_plugins)) continue;
    first.push_back(rejection);
    first.back().nodes -= by_earlier_plugins;
  }
  return first;
}

void Diagnosis::FillInPodName(std::string_view name) {
  const auto fill_in = [&](std::string& text) {
    if (text.find(kPodNamePlaceholder) == std::string::npos) return;
    text = Join(Split(text, kPodNamePlaceholder), name);
    names_pod = true;
  };
  if (pre_filter_message) fill_in(*pre_filter_message);
  for (Rejection& each : rejections) fill_in(each.reason);
}

std::string Diagnosis::Message() const {
  if (is_error) return *pre_filter_message;
  if (node_count == 0) return "no nodes available to schedule pods";
  if (pre_filter_message) return fmt::format("0/{} nodes are available: {}.", node_count, *pre_filter_message);
  std::map<std::string, size_t> counts;
  for (Rejection& rejection : FirstRejections()) {
    for (size_t i = 0; i < pre_filter_rejections && !counts_pre_filter_rejections; ++i)
      rejection.nodes -= rejections[i].nodes;
    if (rejection.nodes.Any()) counts[rejection.reason] += rejection.nodes.Count();
  }
  if (counts.empty()) return fmt::format("0/{} nodes are available:", node_count);
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [reason, count] : counts) parts.push_back(fmt::format("{} {}", count, reason));
  std::ranges::sort(parts);
  return fmt::format("0/{} nodes are available: {}.", node_count, Join(parts, ", "));
}

bool Diagnosis::PodAdditionMayResolve() const {
  return std::ranges::any_of(rejections, &Rejection::PodAdditionMayResolve);
}

}  // namespace stowage
