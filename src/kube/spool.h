#pragma once

#include <cstdio>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace stowage {

// Keeps pieces of text until they are all known to be wanted: in a file that has no name, or failing that in memory.
class Spool {
 public:
  void Add(std::string piece);
  // Hands them over in order. Nothing may be added afterwards.
  [[nodiscard]] Result<> ForEach(const std::function<Result<>(std::string_view)>& take);

 private:
  std::unique_ptr<FILE, int (*)(FILE*)> file_{std::tmpfile(), &std::fclose};
  std::vector<size_t> sizes_in_file_;
  std::vector<std::string> in_memory_;  // They follow those in the file.
};

}  // namespace stowage
