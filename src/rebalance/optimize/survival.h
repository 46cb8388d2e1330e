#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "schedule/engine.h"

namespace stowage {

// Compares the outage drills of a planned cluster with those of the cluster as it was.
class Survival {
 public:
  // `label` is "node" or a node label, as for `drill outage --each`. The engine must outlive it.
  Survival(const Engine& engine, std::string label, Time now);

  // Plays the drills on what the open trials leave, once the `freed` nodes have gone. Says what ends worse, if any
  // does.
  std::optional<std::string> WhyWorse(const std::set<std::string>& freed) const;
  size_t drills() const { return before_ ? before_->drills : 0; }

 private:
  struct Harm {
    size_t drills = 0;
    std::map<std::pair<std::string, std::string>, int32_t> running;  // Of a workload that ends short, by drill.
    std::map<std::string, std::string> down;  // The workloads of which no pod runs for a while, each with such a drill.
  };

  Result<Harm> Play(const std::set<std::string>& freed) const;

  const Engine& engine_;
  std::string label_;
  Time now_;
  Result<Harm> before_;
};

}  // namespace stowage
