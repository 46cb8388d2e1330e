#pragma once

#include <string>
#include <vector>

#include "base/result.h"

namespace stowage {

// The files that `path` stands for, in order of name.
[[nodiscard]] Result<std::vector<std::string>> ListInputFiles(const std::string& path);

// Whether the folder holds a Helm chart, whose files are not yet manifests.
bool IsHelmChart(const std::string& path);

}  // namespace stowage
