#pragma once

#include <optional>
#include <string>
#include <vector>

#include "framework/feasible_nodes.h"

namespace stowage {

// Why nodes cannot take a pod.
struct Diagnosis {
  size_t node_count = 0;
  NodeMask feasible;
  // Where a preFilter plugin ruled out all nodes at once.
  std::optional<std::string> pre_filter_message;
  // Every failing filter for every node, in the profile's order.
  std::vector<Rejection> rejections;
  size_t pre_filter_rejections = 0;          // The first this many rejections are from preFilter plugins.
  bool counts_pre_filter_rejections = true;  // In the message.

  // Each node under only the first plugin that rejected it, which is all that kube-scheduler reports.
  std::vector<Rejection> FirstRejections() const;
  // The first sentence of kube-scheduler's FailedScheduling event.
  std::string Message() const;
  // Whether placing some other pod could let this one fit.
  bool PodAdditionMayResolve() const;
};

}  // namespace stowage
