#pragma once

#include <filesystem>
#include <string_view>
#include <system_error>

namespace stowage {

// Writes beside the file and renames, so that nobody ever sees a part of the text.
std::error_code ReplaceFile(std::filesystem::path path, std::string_view text);

}  // namespace stowage
