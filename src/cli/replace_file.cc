#include "cli/replace_file.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <random>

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

}  // namespace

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

}  // namespace stowage
