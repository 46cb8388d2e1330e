#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "decode/schema.h"
#include "kube/api_server.h"

namespace stowage {

enum class SnapshotSyntax { kJson, kYaml };

// Writes the cluster as a List that has only the fields that the decoders read. Returns warnings.
// Nothing is written until all has been listed.
[[nodiscard]] Result<std::vector<std::string>> WriteSnapshot(ApiServer& server, const Schema& schema,
                                                             SnapshotSyntax syntax,
                                                             const std::function<void(std::string_view)>& write);

}  // namespace stowage
