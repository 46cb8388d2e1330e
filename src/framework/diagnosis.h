#pragma once

#include <optional>
#include <string>
#include <vector>

#include "framework/feasible_nodes.h"

namespace stowage {

// A plugin sees only a pod's class, so its reasons have this where they name the pod.
inline constexpr std::string_view kPodNamePlaceholder = "<pod>";

// Why nodes cannot take a pod.
struct Diagnosis {
  size_t node_count = 0;
  NodeMask feasible;
  // Where a preFilter plugin ruled out all nodes at once, or a filter had an error.
  std::optional<std::string> pre_filter_message;
  bool is_error = false;
  bool names_pod = false;  // So it does not serve for the others of its class.
  // Every failing filter for every node, in the profile's order.
  std::vector<Rejection> rejections;
  size_t pre_filter_rejections = 0;          // The first this many rejections are from preFilter plugins.
  bool counts_pre_filter_rejections = true;  // In the message.

  void FillInPodName(std::string_view name);
  // Each node under only the first plugin that rejected it, which is all that kube-scheduler reports.
  std::vector<Rejection> FirstRejections() const;
  // The first sentence of kube-scheduler's FailedScheduling event.
  std::string Message() const;
  // Whether placing some other pod could let this one fit.
  bool PodAdditionMayResolve() const;
};

}  // namespace stowage
