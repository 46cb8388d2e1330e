#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/interner.h"
#include "model/object_store.h"
#include "syntax/object_stream.h"

namespace stowage {

// A kind that Stowage reads.
struct KindInfo {
  std::string_view api_version;
  std::string_view kind;
  std::string_view plural;
  bool namespaced = false;
  Object (*decode)(Field object, ObjectMeta meta) = nullptr;
};

std::span<const KindInfo> KnownKinds();
// Null for a kind that Stowage does not need. Any version of the kind's API group will do.
const KindInfo* FindKind(TypeName type);

// Turns documents into model values. Replicas that it decodes share one copy of their spec and labels.
class ObjectDecoder {
 public:
  ObjectDecoder() = default;
  // With `may_be_edited`, even an object that came from a server has its spelling checked.
  explicit ObjectDecoder(bool may_be_edited) : may_be_edited_(may_be_edited) {}

  [[nodiscard]] Result<Object> Decode(Field object, const KindInfo& kind);

  // What looked wrong in the manifests since the last call, without being an error.
  std::vector<std::string> TakeWarnings() { return std::exchange(warnings_, {}); }

 private:
  void Share(Pod& pod);

  bool may_be_edited_ = false;
  Interner<PodSpec> specs_;
  Interner<std::vector<Label>> labels_;
  size_t generated_names_ = 0;
  std::vector<std::string> warnings_;
};

}  // namespace stowage
