#include "kube/spool.h"

#include <unistd.h>

namespace stowage {

void Spool::Add(std::string piece) {
  if (file_ && in_memory_.empty() && write(fileno(file_.get()), piece.data(), piece.size()) == std::ssize(piece)) {
    sizes_in_file_.push_back(piece.size());
  } else {
    in_memory_.push_back(std::move(piece));
  }
}

Result<> Spool::ForEach(const std::function<Result<>(std::string_view)>& take) {
  off_t offset = 0;
  for (const size_t size : sizes_in_file_) {
    std::string piece(size, '\0');
    if (pread(fileno(file_.get()), piece.data(), size, offset) != std::ssize(piece)) {
      return Fail("cannot read a temporary file back");
    }
    offset += std::ssize(piece);
    STOWAGE_TRY(take(piece));
  }
  for (const std::string& piece : in_memory_) STOWAGE_TRY(take(piece));
  return {};
}

}  // namespace stowage
