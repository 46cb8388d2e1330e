#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "rebalance/plan/pass.h"

namespace stowage {

// One amount for each tracked resource, in the scheduler's units.
using Amounts = std::vector<int64_t>;

// Reads what a node uses once the pass's moves so far are made. It keeps nothing.
class NodeUsage {
 public:
  // The descheduler counts the requests of terminating pods, although nothing need be evicted to make up for them.
  enum class Terminating { kCounted, kLeftOut };

  // It tracks the resources that the thresholds name, and then the others that the args track.
  NodeUsage(const Pass& pass, const UtilizationArgs& args, Terminating terminating);
  // Call it whenever the cluster has changed other than by the plan.
  void Refresh();

  bool measured() const { return source_.kind != UsageSource::Kind::kRequests; }
  bool knows_shares() const { return source_.kind != UsageSource::Kind::kPrometheus; }
  const std::vector<std::string>& resources() const { return resources_; }
  // The nodes that it is meant to read.
  const NodeMask& pool() const { return pool_; }

  // Returns false where there are no fresh figures for the node.
  bool Read(NodeId node, std::span<int64_t> used) const;
  int64_t Capacity(NodeId node, size_t resource) const {
    return knows_shares() ? cluster_.resources()[ids_[resource]].Allocatable(node) : 100;
  }
  bool Lists(NodeId node, size_t resource) const;
  // 0 on a node that has none of it.
  double Percent(NodeId node, size_t resource, int64_t used) const {
    const int64_t capacity = Capacity(node, resource);
    return capacity == 0 ? 0 : static_cast<double>(used) / static_cast<double>(capacity) * 100;
  }
  // What a pod takes off its node when it goes. Nothing if it was not measured.
  std::optional<Amounts> ShareOf(PodId pod) const;

 private:
  void ReadRequests(NodeId node, std::span<int64_t> used) const;
  std::optional<Amounts> Measurement(const std::string& node) const;
  std::optional<Amounts> MeasuredShare(std::string_view pod_key, std::string_view node) const;
  bool IsFresh(std::optional<Time> sampled) const { return !sampled || now_ - *sampled <= source_.freshness; }
  // Whether the pod's usage is part of what the source measures.
  bool Counts(std::optional<PodId> pod) const;
  bool CountsAsProd(std::string_view pod_key, std::string_view node) const;
  Amounts Pick(const ResourceList& usage, int64_t pods) const;

  const Pass& pass_;
  const Cluster& cluster_;
  const UsageSource& source_;
  Terminating terminating_;
  std::vector<std::string> resources_;
  std::vector<ResourceId> ids_;
  NodeMask pool_;
  size_t named_;
  Time now_;
};

}  // namespace stowage
