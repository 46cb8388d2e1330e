#include "decode/schema.h"

#include <algorithm>

#include "base/text.h"
#include "model/annotations.h"

namespace stowage {
namespace {

std::string_view ApiGroup(std::string_view api_version) {
  const size_t slash = api_version.find('/');
  return slash == std::string_view::npos ? "" : api_version.substr(0, slash);
}

}  // namespace

Object KindInfo::Blank(ObjectMeta meta) const {
  static const Schema kSchema;
  Document blank;
  blank.Add(Document::kNone, Document::Type::kObject, {});
  return decode(Field(blank), std::move(meta), kSchema);
}

Schema::Schema(Features features) : features_(features) {
  for (const KindInfo& kind : BuiltInKinds()) Add(kind);
  for (const std::string_view key : kEngineAnnotations) Add(AnnotationInfo{key});
}

void Schema::Add(const KindInfo& kind) {
  if (!Contains(kinds_, &kind)) kinds_.push_back(&kind);
}

void Schema::Add(const AnnotationInfo& annotation) {
  if (!ReadsAnnotation(annotation.key)) annotations_.push_back(annotation);
}

const KindInfo* Schema::FindKind(TypeName type) const {
  // Custom resources reuse names such as Node and Job. Their groups always have a dot; "apps" and "extensions" do not.
  const std::string_view group = ApiGroup(type.api_version);
  const bool may_be_custom = group.find('.') != std::string_view::npos;
  for (const KindInfo* known : kinds_) {
    if (known->kind == type.kind && (!may_be_custom || group == ApiGroup(known->api_version))) return known;
  }
  return nullptr;
}

bool Schema::ReadsAnnotation(std::string_view key) const {
  return std::ranges::find(annotations_, key, &AnnotationInfo::key) != annotations_.end();
}

Labels Schema::WithoutAllocations(const Labels& annotations) const {
  if (annotations.empty()) return annotations;
  Labels left = annotations;
  for (const AnnotationInfo& each : annotations_) {
    if (each.records_allocation) left = left.Without(each.key);
    if (each.strip_allocation) left = each.strip_allocation(left);
  }
  return left;
}

}  // namespace stowage
