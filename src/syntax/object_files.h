#pragma once

#include <functional>
#include <string>
#include <vector>

#include "syntax/object_stream.h"

namespace stowage {

// Hands over the objects of a file, of a folder with all below it, or of "-". `on_read` hears the size of each read.
// A folder's files that hold something else are passed over with a warning.
[[nodiscard]] Result<> ReadPath(const std::string& path, const ObjectHandler& handler,
                                std::vector<std::string>& warnings, const std::function<void(size_t)>& on_read = {},
                                const std::function<void(Field metadata)>& on_list = {});

}  // namespace stowage
