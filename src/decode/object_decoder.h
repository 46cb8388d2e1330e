#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/interner.h"
#include "decode/schema.h"
#include "model/object_store.h"

namespace stowage {

// Turns documents into model values. Replicas that it decodes share one copy of their spec and labels.
class ObjectDecoder {
 public:
  // With `may_be_edited`, even an object that came from a server has its spelling checked.
  explicit ObjectDecoder(Schema schema, bool may_be_edited = false)
      : schema_(std::move(schema)), may_be_edited_(may_be_edited) {}

  const Schema& schema() const { return schema_; }

  // For objects that name no namespace.
  void set_default_namespace(std::string ns) { default_namespace_ = std::move(ns); }

  [[nodiscard]] Result<Object> Decode(Field object, const KindInfo& kind);

  // What looked wrong in the manifests since the last call, without being an error.
  std::vector<std::string> TakeWarnings() { return std::exchange(warnings_, {}); }

 private:
  void Share(Pod& pod);

  Schema schema_;
  bool may_be_edited_;
  std::string default_namespace_ = "default";
  Interner<PodSpec> specs_;
  Interner<std::vector<Label>> labels_;
  size_t generated_names_ = 0;
  std::vector<std::string> warnings_;
};

}  // namespace stowage
