#include "syntax/byte_source.h"

#include <cerrno>
#include <cstdio>
#include <system_error>

namespace stowage {
namespace {

class FileSource final : public ByteSource {
 public:
  FileSource(std::FILE* file, std::function<void(size_t)> on_read) : file_(file), on_read_(std::move(on_read)) {}
  ~FileSource() override {
    if (file_ != stdin) std::fclose(file_);
  }

  Result<size_t> Read(std::span<char> buffer) override {
    const size_t size = std::fread(buffer.data(), 1, buffer.size(), file_);
    if (std::ferror(file_) != 0) return Fail("cannot be read: {}", std::generic_category().message(errno));
    if (on_read_) on_read_(size);
    return size;
  }

 private:
  std::FILE* file_;
  std::function<void(size_t)> on_read_;
};

class MemorySource final : public ByteSource {
 public:
  explicit MemorySource(std::string_view bytes) : rest_(bytes) {}

  Result<size_t> Read(std::span<char> buffer) override {
    const size_t size = rest_.copy(buffer.data(), buffer.size());
    rest_.remove_prefix(size);
    return size;
  }

 private:
  std::string_view rest_;
};

class PrependedSource final : public ByteSource {
 public:
  PrependedSource(std::string head, std::unique_ptr<ByteSource> rest)
      : head_(std::move(head)), rest_(std::move(rest)) {}

  Result<size_t> Read(std::span<char> buffer) override {
    const size_t from_head = head_.copy(buffer.data(), buffer.size(), given_);
    given_ += from_head;
    if (from_head == buffer.size()) return from_head;
    STOWAGE_ASSIGN(const size_t from_rest, rest_->Read(buffer.subspan(from_head)));
    return from_head + from_rest;
  }

 private:
  std::string head_;
  size_t given_ = 0;
  std::unique_ptr<ByteSource> rest_;
};

}  // namespace

Result<std::unique_ptr<ByteSource>> OpenFile(const std::string& path, std::function<void(size_t)> on_read) {
  std::FILE* file = path == "-" ? stdin : std::fopen(path.c_str(), "rbe");
  if (!file) return Fail("{}: cannot be opened: {}", path, std::generic_category().message(errno));
  return std::make_unique<FileSource>(file, std::move(on_read));
}

std::unique_ptr<ByteSource> OpenMemory(std::string_view bytes) { return std::make_unique<MemorySource>(bytes); }

std::unique_ptr<ByteSource> Prepend(std::string head, std::unique_ptr<ByteSource> rest) {
  return std::make_unique<PrependedSource>(std::move(head), std::move(rest));
}

Result<std::string> ReadUpTo(ByteSource& source, size_t size) {
  std::string bytes(size, '\0');
  STOWAGE_ASSIGN(const size_t filled, source.Read(bytes));
  bytes.resize(filled);
  return bytes;
}

}  // namespace stowage
