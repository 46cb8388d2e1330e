#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "model/features.h"
#include "model/object.h"
#include "syntax/object_stream.h"

namespace stowage {

class Schema;

// A kind of API object, and how to read it. It must outlive all that refer to it, as a constant does.
struct KindInfo {
  std::string_view api_version;
  std::string_view kind;
  std::string_view plural;
  bool namespaced = false;
  // `meta` is the object's own, already decoded. Faults go to the Field's document.
  Object (*decode)(Field object, ObjectMeta meta, const Schema& schema) = nullptr;
  const KindInfo* older = nullptr;  // The version to ask for where a server does not have this one.
  // For a kind whose objects record their own fault: what follows from one. Not even a manifest is then refused.
  std::string_view outcome_of_fault;

  // An object that has nothing but its name.
  Object Blank(ObjectMeta meta) const;
};

// The kinds that the engine itself knows, from the table in kinds.cc.
std::span<const KindInfo> BuiltInKinds();
// It must be one of them.
const KindInfo& BuiltInKind(std::string_view kind);

struct AnnotationInfo {
  std::string_view key;
  // It is written when a pod is bound, so a replacement does not have it.
  bool records_allocation = false;
  // For one that also says what the pod asks for: takes just the allocation out of a pod's annotations.
  Labels (*strip_allocation)(const Labels& annotations) = nullptr;
};

// What Stowage reads of a cluster: the kinds and annotations of the engine and of its plugins, under some features.
class Schema {
 public:
  explicit Schema(Features features = {});

  // Adding one twice does nothing.
  void Add(const KindInfo& kind);
  void Add(const AnnotationInfo& annotation);

  const Features& features() const { return features_; }
  void set_features(const Features& features) { features_ = features; }
  std::span<const KindInfo* const> kinds() const { return kinds_; }
  // Null for a kind that nothing reads. Any version of the kind's API group will do.
  const KindInfo* FindKind(TypeName type) const;

  bool ReadsAnnotation(std::string_view key) const;
  // A pod's annotations as they were before it was bound.
  Labels WithoutAllocations(const Labels& annotations) const;

 private:
  Features features_;
  std::vector<const KindInfo*> kinds_;
  std::vector<AnnotationInfo> annotations_;
};

}  // namespace stowage
