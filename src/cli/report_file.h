#pragma once

#include <string>

#include "cli/inputs.h"
#include "report/html/command_pages.h"

namespace stowage {

// --report.
struct ReportFile {
  std::string path;

  Flag AsFlag() { return {"--report", &path, "FILE", "Also write the result as one self-contained HTML page"}; }
  bool wanted() const { return !path.empty(); }
  // Writes the page whole, or leaves the file as it was.
  // Will not replace a file that is not named as HTML, which may be an input named by mistake.
  [[nodiscard]] Result<> Write(const Page& page, const Inputs& inputs, const Cluster* model = nullptr) const;
};

}  // namespace stowage
