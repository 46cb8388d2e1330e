#include "decode/object_decoder.h"

#include "base/text.h"
#include "decode/caveats.h"
#include "decode/common.h"
#include "decode/disabled_fields.h"
#include "decode/kinds.h"
#include "decode/misspellings.h"

namespace stowage {
namespace {

// The Python client's to_dict() renames every field, and a bound pod would then seem to be pending.
void RejectPythonNames(Field object) {
  for (const Field member : object.Peek()) {
    if (member.key() == "api_version")
      member.RejectForm("the keys are in Python's spelling; write them with ApiClient().sanitize_for_serialization");
  }
}

constexpr size_t kFaultsShown = 10;

}  // namespace

ObjectDecoder ObjectDecoder::ForServer(Schema schema) {
  ObjectDecoder decoder(std::move(schema));
  decoder.reads_server_ = true;
  return decoder;
}

Result<Object> ObjectDecoder::Decode(Field object, const KindInfo& kind) {
  const Field metadata = object["metadata"];
  const std::string_view ns = kind.namespaced ? metadata["namespace"].Text(default_namespace_) : "";
  object.document().SetSubject(kind.kind, ns, metadata["name"].Text());
  const bool is_manifest = metadata["uid"].Text().empty() && !reads_server_;
  const bool checks_spelling = is_manifest || may_be_edited_;
  if (checks_spelling) object.RecordLookups();
  RejectPythonNames(object);

  ObjectMeta meta = DecodeMeta(metadata, schema_);
  meta.ns = ns;
  if (meta.name.empty()) {
    const std::string_view prefix = metadata["generateName"].Text();
    if (prefix.empty()) metadata["name"].RejectForm("is missing; it is required");
    meta.name = fmt::format("{}{}", prefix, ++generated_names_);
  }
  Object decoded = kind.decode(object, std::move(meta), schema_);
  if (const Result<> status = object.Status(); !status) {
    if (!Tolerates(object, kind)) return Fail(status.error());
    NoteFault(object, kind, decoded);
  }

  if (!keeps_disabled_fields_) DropDisabledFields(decoded, schema_.features());
  auto* workload = decoded.Edit<Workload>();
  if (Pod* pod = workload ? &workload->pod_template : decoded.Edit<Pod>()) {
    Share(*pod);
    if (std::optional<std::string> caveat = is_manifest ? CaveatOfHook(object) : std::nullopt)
      warnings_.push_back(std::move(*caveat));
  }
  if (checks_spelling) FindMisspellings(object, warnings_);
  return decoded;
}

bool ObjectDecoder::Tolerates(Field object, const KindInfo& kind) const {
  if (reads_server_ || !kind.outcome_of_fault.empty()) return true;
  const bool is_measured = kind.api_version.starts_with("metrics.k8s.io/");  // Those have no uid.
  if (may_be_edited_ || (object["metadata"]["uid"].Text().empty() && !is_measured)) return false;
  // A custom resource has whatever form its definition allows. Those that are read are all in alpha.
  const bool is_custom = kind.api_version.find("alpha") != std::string_view::npos;
  return is_custom || !object.document().is_malformed();
}

void ObjectDecoder::NoteFault(Field object, const KindInfo& kind, Object& decoded) {
  auto* workload = decoded.Edit<Workload>();
  if (auto* revision = decoded.Edit<ControllerRevision>()) workload = &revision->workload;
  Pod* pod = workload ? &workload->pod_template : decoded.Edit<Pod>();
  if (pod) {
    PodSpec spec = *pod->spec;
    spec.fault = object.document().fault_in_object();
    pod->spec = std::move(spec);
  }
  if (++faulty_objects_ > kFaultsShown) return;
  const std::string_view outcome = !kind.outcome_of_fault.empty() ? kind.outcome_of_fault
                                   : !pod                         ? "The rest of the object is used"
                                   : workload                     ? "No new pod of it is placed"
                                   : pod->node_name.empty()       ? "The pod is skipped"
                                                                  : "The pod holds its room, but is not placed again";
  warnings_.push_back(fmt::format("{}. {}", object.Status().error().message, outcome));
}

std::vector<std::string> ObjectDecoder::TakeWarnings() {
  if (const size_t faulty = std::exchange(faulty_objects_, 0); faulty > kFaultsShown)
    warnings_.push_back(Counted(faulty - kFaultsShown, "more object") + " could be read only in part");
  return std::exchange(warnings_, {});
}

void ObjectDecoder::Share(Pod& pod) {
  pod.spec = specs_.Intern(pod.spec);
  pod.meta.labels.ShareThrough(labels_);
  pod.meta.annotations.ShareThrough(labels_);
}

}  // namespace stowage
