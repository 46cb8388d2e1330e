#include "cli/report_file.h"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <random>
#include <string_view>
#include <system_error>

namespace stowage {
namespace {

std::error_code LastError() { return {errno, std::generic_category()}; }

std::error_code WriteText(const std::filesystem::path& path, const char* mode, std::string_view text) {
  std::FILE* file = std::fopen(path.c_str(), mode);
  if (!file) return LastError();
  const bool written = std::fwrite(text.data(), 1, text.size(), file) == text.size() && std::fflush(file) == 0 &&
                       (fsync(fileno(file)) == 0 || errno == EINVAL);  // A pipe or a device cannot be synced.
  const std::error_code error = written ? std::error_code() : LastError();
  return std::fclose(file) != 0 && !error ? LastError() : error;
}

// Writes beside the file and renames, so that nobody ever sees a part of the text.
std::error_code ReplaceFile(std::filesystem::path path, std::string_view text) {
  namespace fs = std::filesystem;
  std::error_code unknown;
  const fs::file_status old = fs::status(path, unknown);
  if (old.type() == fs::file_type::none) return unknown;
  if (fs::exists(old) && !fs::is_regular_file(old)) return WriteText(path, "w", text);
  if (fs::exists(old) && access(path.c_str(), W_OK) != 0) return LastError();
  while (fs::is_symlink(path, unknown)) path = path.parent_path() / fs::read_symlink(path, unknown);

  const fs::path draft = path.parent_path() / fmt::format(".stowage-{:08x}.tmp", std::random_device()());
  std::error_code error = WriteText(draft, "wx", text);
  if (!error && fs::exists(old)) fs::permissions(draft, old.permissions(), unknown);
  if (!error) fs::rename(draft, path, error);
  if (error) fs::remove(draft, unknown);
  return error;
}

}  // namespace

Result<> ReportFile::Write(const Page& page, const Inputs& inputs) const {
  if (path == "-") return Fail("--report: standard output has the result; name a file, such as report.html");
  std::error_code unknown;
  const bool holds_data = std::filesystem::is_regular_file(path, unknown) && !std::filesystem::is_empty(path, unknown);
  if (holds_data && !path.ends_with(".html") && !path.ends_with(".htm")) {
    return Fail("--report: {} exists and is not an .html file; name another", path);
  }
  STOWAGE_ASSIGN(const Time now, inputs.Now());
  if (const std::error_code error = ReplaceFile(path, RenderPage(inputs.WithVersion(page), now)))
    return Fail("--report: {} cannot be written: {}", path, error.message());
  return {};
}

}  // namespace stowage
