#pragma once

#include <string>
#include <vector>

#include "kube/api_server.h"
#include "syntax/json_writer.h"

namespace stowage {

// Writes the cluster as a List that has only the fields that the decoders read. Returns ListCluster's warnings.
[[nodiscard]] Result<std::vector<std::string>> WriteSnapshot(ApiServer& server, JsonWriter& json);

}  // namespace stowage
