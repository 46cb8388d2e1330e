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

  // For what an API server sends, where no object is ever refused.
  static ObjectDecoder ForServer(Schema schema);

  const Schema& schema() const { return schema_; }

  // For objects that name no namespace.
  void set_default_namespace(std::string ns) { default_namespace_ = std::move(ns); }
  const std::string& default_namespace() const { return default_namespace_; }

  // For a caller that learns the features only later, and then calls DropDisabledFields itself.
  void KeepDisabledFields() { keeps_disabled_fields_ = true; }
  // For the objects that follow.
  void SetFeatures(const Features& features) {
    schema_.set_features(features);
    keeps_disabled_fields_ = false;
  }

  // A server keeps objects that older or newer rules allowed. Such an object gets a warning, and what can be read of it
  // is used; a pod or a template has its `fault` set. A manifest with a fault is refused, and so is a damaged object.
  [[nodiscard]] Result<Object> Decode(Field object, const KindInfo& kind);

  // What looked wrong since the last call, without being an error.
  std::vector<std::string> TakeWarnings();

 private:
  bool Tolerates(Field object, const KindInfo& kind) const;
  void NoteFault(Field object, const KindInfo& kind, Object& decoded);
  void Share(Pod& pod);

  Schema schema_;
  bool may_be_edited_;
  bool reads_server_ = false;
  bool keeps_disabled_fields_ = false;
  size_t faulty_objects_ = 0;
  std::string default_namespace_ = "default";
  Interner<PodSpec> specs_;
  Interner<std::vector<Label>> labels_;
  size_t generated_names_ = 0;
  std::vector<std::string> warnings_;
};

}  // namespace stowage
