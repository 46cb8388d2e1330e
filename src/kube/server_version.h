#pragma once

#include <optional>

#include "kube/client.h"
#include "model/feature_choice.h"

namespace stowage {

// Asks once. Nothing if the server does not answer, or gives no version that can be read.
std::optional<KubernetesVersion> AskVersion(ApiServer& server);

// For a program that watches, and so must know the version before it reads anything: the server's, else its newest
// kubelet's. With `waits`, it asks until the server can be reached, or until a stop.
FoundVersion FindVersion(ApiServer& server, bool waits, const std::stop_token& stop);

}  // namespace stowage
