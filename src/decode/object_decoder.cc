#include "decode/object_decoder.h"

#include "decode/caveats.h"
#include "decode/common.h"
#include "decode/kinds.h"
#include "decode/misspellings.h"

namespace stowage {
namespace {

// The Python client's to_dict() renames every field, and a bound pod would then seem to be pending.
void RejectPythonNames(Field object) {
  for (const Field member : object.Peek()) {
    if (member.key() == "api_version")
      member.Reject("the keys are in Python's spelling; write them with ApiClient().sanitize_for_serialization");
  }
}

}  // namespace

Result<Object> ObjectDecoder::Decode(Field object, const KindInfo& kind) {
  const Field metadata = object["metadata"];
  const std::string_view ns = kind.namespaced ? metadata["namespace"].Text(default_namespace_) : "";
  object.document().SetSubject(kind.kind, ns, metadata["name"].Text());
  const bool is_manifest = metadata["uid"].Text().empty();
  const bool checks_spelling = is_manifest || may_be_edited_;
  if (checks_spelling) object.RecordLookups();
  RejectPythonNames(object);

  ObjectMeta meta = DecodeMeta(metadata, schema_);
  meta.ns = ns;
  if (meta.name.empty()) {
    const std::string_view prefix = metadata["generateName"].Text();
    if (prefix.empty()) metadata["name"].Required();
    meta.name = fmt::format("{}{}", prefix, ++generated_names_);
  }
  Object decoded = kind.decode(object, std::move(meta), schema_);
  STOWAGE_TRY(object.Status());

  auto* workload = decoded.Edit<Workload>();
  if (Pod* pod = workload ? &workload->pod_template : decoded.Edit<Pod>()) {
    Share(*pod);
    if (std::optional<std::string> caveat = is_manifest ? CaveatOfHook(object) : std::nullopt)
      warnings_.push_back(std::move(*caveat));
  }
  if (checks_spelling) FindMisspellings(object, warnings_);
  return decoded;
}

void ObjectDecoder::Share(Pod& pod) {
  pod.spec = specs_.Intern(pod.spec);
  pod.meta.labels.ShareThrough(labels_);
  pod.meta.annotations.ShareThrough(labels_);
}

}  // namespace stowage
