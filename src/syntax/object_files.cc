#include "syntax/object_files.h"

#include <algorithm>
#include <filesystem>

#include "base/text.h"
#include "syntax/foreign_files.h"
#include "syntax/input_files.h"

namespace stowage {
namespace {

std::string OriginOf(const std::string& file) { return file == "-" ? "standard input" : file; }

Result<> ReadObjectFile(const std::string& file, const ObjectHandler& handler, ObjectStreamOptions options,
                        const std::function<void(size_t)>& on_read) {
  size_t size = 0;
  const auto count = [&](size_t more) {
    size += more;
    if (on_read) on_read(more);
  };
  STOWAGE_ASSIGN(std::unique_ptr<ByteSource> bytes, OpenFile(file, count));
  STOWAGE_TRY(ReadObjects(std::move(bytes), OriginOf(file), handler, std::move(options)));
  if (size == 0) return Fail("{}: is empty; the command that wrote it may have failed", OriginOf(file));
  return {};
}

// A bundle writes such a file even when it has nothing to put in it.
bool HoldsErrors(const std::string& file) {
  constexpr uintmax_t kSizeOfNothing = sizeof("null\r\n") - 1;
  std::error_code unknown;
  return std::filesystem::file_size(file, unknown) > kSizeOfNothing;
}

std::string NoteOnForeignFiles(const std::vector<std::string>& files) {
  constexpr size_t kShown = 3;
  return fmt::format("passed over {} with no Kubernetes objects: {}{}", Counted(files.size(), "file"),
                     Join(std::span(files).first(std::min(kShown, files.size())), ", "),
                     files.size() > kShown ? ", ..." : "");
}

}  // namespace

Result<> ReadPath(const std::string& path, const ObjectHandler& handler, std::vector<std::string>& warnings,
                  const std::function<void(size_t)>& on_read, const std::function<void(Field metadata)>& on_list) {
  STOWAGE_ASSIGN(const std::vector<std::string> files, ListInputFiles(path));
  const bool in_bundle = HoldsBundle(files);
  std::vector<std::string> foreign;
  for (const std::string& file : files) {
    if (file != path && RecordsCollectionErrors(file)) {
      if (HoldsErrors(file))
        warnings.push_back(file + " lists what the bundle failed to collect, so objects may be missing");
      continue;
    }
    bool holds_objects = false;
    const auto handle = [&](Field object, TypeName type) {
      holds_objects = holds_objects || !type.kind.empty();
      return handler(object, type);
    };
    const Result<> read = ReadObjectFile(file, handle, {TypeKeptIn(file), &warnings, on_list}, on_read);
    if (read) {
      if (!holds_objects && file == path) warnings.push_back(OriginOf(file) + " holds no objects");
    } else if (file != path && !holds_objects && foreign.size() + 1 < files.size() && IsForeignFile(file, in_bundle)) {
      foreign.push_back(file);
    } else {
      return Fail("{}{}", read.error().message,
                  IsHelmChart(path) ? ". This folder is a chart; use the output of helm template" : "");
    }
  }
  if (!foreign.empty()) warnings.push_back(NoteOnForeignFiles(foreign));
  return {};
}

}  // namespace stowage
