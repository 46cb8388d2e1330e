#pragma once

#include <functional>
#include <vector>

#include "framework/pre_bind.h"
#include "kube/writer.h"

namespace stowage {

// Whether the reply is a success, as it is for deleting what has gone already.
bool WasCarriedOut(const ObjectPatch& patch, const Response& reply);

// `done` hears the last reply, which may be to the same change in protobuf.
void SendPatch(Writer& writer, const ObjectPatch& patch, Writer::Done done);

// Sends each patch once the one before it has landed. A failure is logged, and ends the sequence.
void SendInOrder(Writer& writer, std::vector<ObjectPatch> patches, std::function<void()> on_failure = {});

}  // namespace stowage
