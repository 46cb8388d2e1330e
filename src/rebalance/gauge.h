#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "rebalance/draft.h"

namespace stowage {

// The one resource of a Prometheus query, in whole percent.
inline constexpr std::string_view kMetricResource = "MetricResource";

struct Meter {
  enum class Source { kRequests, kMetricsApi, kPrometheus, kKoordinator };

  Source source = Source::kRequests;
  std::string query;                 // For Prometheus.
  std::chrono::seconds freshness{};  // For Koordinator: older records do not count.
  Selector nodes;                    // For a pool of nodes.
};

// One amount for each of a gauge's resources, in the scheduler's units.
using Amounts = std::vector<int64_t>;

// What each node uses, before the plan and as a draft's moves leave it.
class Gauge {
 public:
  Gauge(Draft& draft, Meter meter, std::vector<std::string> resources);
  Gauge(const Gauge&) = delete;

  const Meter& meter() const { return meter_; }
  bool measured() const { return meter_.source != Meter::Source::kRequests; }
  bool knows_shares() const { return meter_.source != Meter::Source::kPrometheus; }
  const std::vector<std::string>& resources() const { return resources_; }
  // The nodes that it is meant to read, and those of them that there are figures for.
  const NodeMask& pool() const { return pool_; }
  const NodeMask& nodes() const { return nodes_; }

  int64_t Used(NodeId node, size_t resource) const { return used_[Cell(node, resource)]; }
  int64_t UsedBefore(NodeId node, size_t resource) const { return before_[Cell(node, resource)]; }
  int64_t Capacity(NodeId node, size_t resource) const { return capacity_[Cell(node, resource)]; }
  bool Lists(NodeId node, size_t resource) const;
  // 0 on a node that has none of it.
  double Percent(NodeId node, size_t resource, int64_t used) const {
    const int64_t capacity = Capacity(node, resource);
    return capacity == 0 ? 0 : static_cast<double>(used) / static_cast<double>(capacity) * 100;
  }
  // What a pod takes along when it moves. Nothing if it was not measured.
  std::optional<Amounts> ShareOf(PodId pod) const;

  size_t Cell(NodeId node, size_t resource) const { return Index(node) * resources_.size() + resource; }

 private:
  std::optional<Amounts> Read(NodeId node) const;
  Amounts Requested(NodeId node) const;
  Amounts Pick(const ResourceList& usage, int64_t pods) const;
  std::optional<Amounts> MeasuredShare(std::string_view pod_key) const;
  void Follow(const Step& step, int sign);

  const Draft& draft_;
  const Cluster& cluster_;
  Meter meter_;
  std::vector<std::string> resources_;
  std::vector<ResourceId> ids_;
  NodeMask pool_;
  NodeMask nodes_;
  std::vector<int64_t> capacity_;
  std::vector<int64_t> before_;
  std::vector<int64_t> used_;
};

}  // namespace stowage
