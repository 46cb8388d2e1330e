#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "rehearsal/check.h"
#include "rehearsal/drill.h"
#include "support/test_cluster.h"

namespace stowage::test {

// A workload's manifest. Its pods have the label app=NAME, and one container.
class MakeWorkload {
 public:
  MakeWorkload(std::string kind, std::string name) : kind_(std::move(kind)), name_(std::move(name)) {}

  // Each gives a copy, so that a release can be written as a change to what runs.
  [[nodiscard]] MakeWorkload Spec(std::string_view fields) const;
  [[nodiscard]] MakeWorkload PodSpec(std::string_view fields) const;
  [[nodiscard]] MakeWorkload Metadata(std::string_view fields) const;
  [[nodiscard]] MakeWorkload Replicas(int count) const;
  [[nodiscard]] MakeWorkload Cpu(std::string_view request) const;
  [[nodiscard]] MakeWorkload NewImage() const;
  [[nodiscard]] MakeWorkload Rolling(int surge, int unavailable) const;

  // As it is to be applied. In a cluster's text, it stands for pods that the scheduler has placed.
  std::string Text() const;
  // As the server has it, with one running pod on each node, and a Deployment's ReplicaSet.
  // `change` may add to the pod with each index.
  std::string On(const Names& nodes, const std::function<void(size_t, MakePod&)>& change = {}) const;

 private:
  std::string Body(std::string_view labels) const;

  std::string kind_;
  std::string name_;
  std::string spec_;
  std::string pod_spec_;
  std::string metadata_;
  std::string count_;
  std::string cpu_ = "1";
  int version_ = 1;
};

// Nodes that hold this many pods of one CPU. A node's zone is the first letter of its name.
std::string Nodes(const std::map<std::string, int>& slots);

// A cluster at rest, to play things on.
class Rehearsed {
 public:
  explicit Rehearsed(const std::string& text);

  Cluster& cluster() { return cluster_.cluster(); }
  CheckResult Check(const std::string& release);
  // The verdict on the first workload of the release.
  RolloutVerdict Roll(const std::string& release) { return Check(release).workloads.at(0); }
  DrillResult Lose(const Names& nodes) { return Run(Drill::Kind::kOutage, nodes, 0); }
  DrillResult Drain(const Names& nodes, size_t surge = 0) { return Run(Drill::Kind::kDrain, nodes, surge); }

 private:
  DrillResult Run(Drill::Kind kind, const Names& nodes, size_t surge);

  TestCluster cluster_;
  Baseline baseline_;
};

// "completes 3/3" or "stalls 1/3", with the updated pods first.
std::string Outcome(const RolloutVerdict& verdict);
// "default/web 1/3" for each.
Names Outcomes(const std::vector<Shortfall>& shortfalls);
Names Summaries(const std::vector<Remedy>& remedies);

}  // namespace stowage::test
