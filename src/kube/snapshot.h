#pragma once

#include <string>
#include <vector>

#include "decode/schema.h"
#include "kube/api_server.h"
#include "syntax/json_writer.h"

namespace stowage {

// Writes the cluster as a List that has only the fields that the decoders read. Returns ListCluster's warnings.
[[nodiscard]] Result<std::vector<std::string>> WriteSnapshot(ApiServer& server, const Schema& schema, JsonWriter& json);

}  // namespace stowage
