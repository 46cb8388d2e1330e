#include "cli/report_file.h"

#include <cerrno>
#include <filesystem>
#include <fstream>

namespace stowage {

Result<> ReportFile::Write(const Page& page, const Inputs& inputs) const {
  if (path == "-") return Fail("--report: standard output has the result; name a file, such as report.html");
  std::error_code unknown;
  const bool holds_data = std::filesystem::is_regular_file(path, unknown) && !std::filesystem::is_empty(path, unknown);
  if (holds_data && !path.ends_with(".html") && !path.ends_with(".htm")) {
    return Fail("--report: {} exists and is not an .html file; name another", path);
  }
  STOWAGE_ASSIGN(const Time now, inputs.Now());
  const std::string html = RenderPage(page, now);
  std::ofstream file(path, std::ios::binary);
  file << html;
  file.close();
  if (!file) return Fail("--report: {} cannot be written: {}", path, std::generic_category().message(errno));
  return {};
}

}  // namespace stowage
