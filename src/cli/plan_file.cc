#include "cli/plan_file.h"

#include "cli/replace_file.h"
#include "cli/terminal.h"

namespace stowage {

Result<> PlanFile::Check() const {
  constexpr size_t kHead = 4096;
  if (path == "-") return Fail("--save: standard output has the result; name a file, such as plan.yaml");
  std::error_code unknown;
  // A long search must not end in this.
  if (const auto folder = std::filesystem::path(path).parent_path();
      !folder.empty() && !std::filesystem::is_directory(folder, unknown)) {
    return Fail("--save: {} cannot be written: there is no folder {}", path, folder.string());
  }
  if (std::filesystem::is_directory(path, unknown)) return Fail("--save: {} is a folder; name a file", path);
  if (!std::filesystem::is_regular_file(path, unknown)) return {};
  STOWAGE_ASSIGN(const std::unique_ptr<ByteSource> file, OpenFile(path));
  STOWAGE_ASSIGN(const std::string head, ReadUpTo(*file, kHead));
  if (head.empty() || LooksLikeSavedPlan(head)) return {};
  return Fail("--save: {} exists and is not a saved plan; name another file", path);
}

Result<> PlanFile::Write(std::string_view command, const Plan& plan, const Policy& policy, const Inputs& inputs) const {
  if (path.empty()) return {};
  STOWAGE_ASSIGN(const Time now, inputs.Now());
  STOWAGE_ASSIGN(SavedPlan saved, SavePlan(command, plan, policy, inputs.engine->cluster(), now));
  saved.preset = inputs.config.preset;
  saved.config_file = inputs.config.file;
  if (const std::error_code error = ReplaceFile(path, FormatSavedPlan(saved)))
    return Fail("--save: {} cannot be written: {}", path, error.message());
  if (saved.moves.empty() && saved.freed.empty()) PrintWarnings({fmt::format("the plan in {} moves nothing", path)});
  if (const Result<> usable = saved.CheckAppliable(); !usable)
    PrintWarnings({fmt::format("`stowage apply` will refuse {}: {}", path, usable.error().message)});
  return {};
}

}  // namespace stowage
