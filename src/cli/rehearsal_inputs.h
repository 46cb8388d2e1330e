#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "cli/inputs.h"
#include "cli/report_file.h"
#include "rehearsal/baseline.h"

namespace stowage {

// The flags that `check` and `drill` share, and what they stand for.
struct RehearsalInputs {
  Inputs common;
  ReportFile report;
  bool allow_unknown = false;
  bool strict_budgets = false;
  std::unique_ptr<Baseline> baseline;

  // These flags, after the command's own.
  std::vector<Flag> FlagsAfter(std::vector<Flag> own);

  // Reads the cluster. Like the engine, the baseline is ours to keep.
  [[nodiscard]] Result<Baseline*> Load();
  // Says what `action` was played over.
  std::string Question(std::string_view action) const;

  // Writes the result in the format that was asked for, and the report if one was.
  [[nodiscard]] Result<> Write(const std::function<void(Output&)>& print, const std::function<Page()>& make_page) const;
};

}  // namespace stowage
