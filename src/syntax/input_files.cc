#include "syntax/input_files.h"

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "base/text.h"

namespace stowage {
namespace {

namespace fs = std::filesystem;

std::string LowerExtension(const fs::path& file) {
  std::string extension = file.extension().string();
  for (char& letter : extension) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return extension;
}

bool HoldsObjects(fs::path file) {
  constexpr std::string_view kExtensions[] = {".json", ".jsonl", ".ndjson", ".yaml", ".yml"};
  constexpr std::string_view kToolFiles[] = {"kustomization", "Chart", "values"};
  if (LowerExtension(file) == ".gz") file = file.stem();
  return Contains(kExtensions, LowerExtension(file)) && !Contains(kToolFiles, file.stem().string());
}

}  // namespace

Result<std::vector<std::string>> ListInputFiles(const std::string& path) {
  std::error_code error;
  if (path == "-" || !fs::is_directory(path, error)) return std::vector{path};
  std::vector<std::string> files;
  for (fs::recursive_directory_iterator entry(path, fs::directory_options::follow_directory_symlink, error), end;
       !error && entry != end; entry.increment(error)) {
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (HoldsObjects(entry->path()) && !entry->is_directory(error)) {
      files.push_back(entry->path().string());
    }
  }
  if (error) return Fail("{}: cannot be listed: {}", path, error.message());
  if (files.empty()) return Fail("{}: the folder has no .json, .jsonl, .yaml or .yml file", path);
  std::ranges::sort(files);
  return files;
}

bool IsHelmChart(const std::string& path) {
  std::error_code unknown;
  return fs::exists(fs::path(path) / "Chart.yaml", unknown);
}

}  // namespace stowage
