#pragma once

#include "cli/plan_file.h"
#include "cli/report_file.h"

namespace stowage {

// The cores that this process may run on.
size_t UsableCores();

Flag PricesFlag(std::string& path);
// No path gives no prices.
[[nodiscard]] Result<Prices> ReadPricesFile(const std::string& path);

// For `-o name`: the nodes that a plan frees, if that is its goal, and otherwise the pods that it moves.
void PrintNamesOfPlan(const Plan& plan);

// The flags that `shrink` and `make-room` share, and the search itself.
struct SearchFlags {
  Inputs inputs;
  std::string time_limit;
  std::optional<int64_t> iterations;
  std::optional<int64_t> max_moves;
  std::optional<int64_t> threads;
  std::string policy_file;
  bool predicted = false;
  PlanFile save;
  ReportFile report;

  // These flags, after the command's own.
  std::vector<Flag> FlagsAfter(std::vector<Flag> own, std::string_view named);
  // Checks the flags and reads the policy, which is quick, and so comes before the cluster is read.
  [[nodiscard]] Result<> Prepare(SearchArgs& args);
  [[nodiscard]] Result<Engine*> ReadCluster();
  // Searches the cluster that was read, and writes the result.
  [[nodiscard]] Result<ExitStatus> Search(std::string_view command, StrategyArgs args);

 private:
  Policy policy_;
  SchedulerConfig config_;
};

}  // namespace stowage
