#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/result.h"
#include "decode/schema.h"
#include "syntax/json_writer.h"
#include "syntax/protobuf.h"

namespace stowage {

// A JSON merge patch of one object. To be safe from races, it should name the resourceVersion or uid that it rests on.
struct ObjectPatch {
  enum class Verb { kPatch, kCreate, kDelete };  // For the last two, `json` is the object, or the DeleteOptions.

  const KindInfo* kind = nullptr;
  std::string key;  // "namespace/name", or the name alone.
  std::string json;
  std::string subresource;  // Such as "status".
  Verb verb = Verb::kPatch;
  // The same change in protobuf, for an object with immutable opaque JSON in it. A patch makes the server spell that
  // anew, and where its author spelt it otherwise, the server then refuses the patch for changing it.
  std::vector<ProtobufEdit> if_invalid;
};

// With neither, it waits for a change.
struct PreBindStep {
  std::optional<ObjectPatch> patch;
  bool is_done = false;
};

// Begins a patch that holds only for this version of the object. It leaves the metadata open.
inline JsonWriter BeginPatchOf(const ObjectMeta& meta) {
  JsonWriter json;
  json.BeginObject().BeginObject("metadata").Member("resourceVersion", meta.resource_version);
  return json;
}

// What must happen before a pod is bound. It is a value, so that a plugin does no I/O: the binder sends the patches in
// order, and then waits for the condition. If one fails or the time runs out, the pod gives up its room and is retried.
struct PreBindWork {
  std::string action;  // Begins the message of a failure: "binding volumes".
  std::vector<ObjectPatch> patches;
  // Asked again whenever a node or a watched object changes, but never once the pod's node has gone.
  // An error says that it will never hold. Null waits for nothing.
  std::function<Result<bool>()> is_done;
  Duration timeout = std::chrono::minutes(10);
  // In place of `is_done`, for writes that each rest on the last. It is also asked after each patch that it gives. A
  // conflict is no failure, since the watch will show what has changed.
  std::function<Result<PreBindStep>()> next_step;
  // What to send once the pod has given up its room, whichever step failed.
  std::function<std::vector<ObjectPatch>()> undo;
};

}  // namespace stowage
