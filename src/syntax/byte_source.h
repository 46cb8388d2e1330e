#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "base/result.h"

namespace stowage {

class ByteSource {
 public:
  virtual ~ByteSource() = default;

  // Fills `buffer`, or as much of it as there is left. 0 means the end.
  [[nodiscard]] virtual Result<size_t> Read(std::span<char> buffer) = 0;
};

// "-" is standard input. `on_read` hears the size of each read.
[[nodiscard]] Result<std::unique_ptr<ByteSource>> OpenFile(const std::string& path,
                                                           std::function<void(size_t)> on_read = {});

// `bytes` must outlive the source.
std::unique_ptr<ByteSource> OpenMemory(std::string_view bytes);

// Gives `head`, which was read ahead, and then the rest.
std::unique_ptr<ByteSource> Prepend(std::string head, std::unique_ptr<ByteSource> rest);

// Reads up to `size` bytes.
[[nodiscard]] Result<std::string> ReadUpTo(ByteSource& source, size_t size);

}  // namespace stowage
