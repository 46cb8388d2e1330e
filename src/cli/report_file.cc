#include "cli/report_file.h"

#include "cli/replace_file.h"

namespace stowage {

Result<> ReportFile::Write(const Page& page, const Inputs& inputs, const Cluster* model) const {
  if (path == "-") return Fail("--report: standard output has the result; name a file, such as report.html");
  std::error_code unknown;
  const bool holds_data = std::filesystem::is_regular_file(path, unknown) && !std::filesystem::is_empty(path, unknown);
  if (holds_data && !path.ends_with(".html") && !path.ends_with(".htm")) {
    return Fail("--report: {} exists and is not an .html file; name another", path);
  }
  STOWAGE_ASSIGN(const Time now, inputs.Now());
  if (const std::error_code error = ReplaceFile(path, RenderPage(inputs.Annotated(page, model), now)))
    return Fail("--report: {} cannot be written: {}", path, error.message());
  return {};
}

}  // namespace stowage
