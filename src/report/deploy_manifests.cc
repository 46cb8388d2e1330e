#include "report/deploy_manifests.h"

#include <algorithm>
#include <cctype>
#include <map>

#include "base/text.h"
#include "decode/common.h"
#include "deploy/replicas.h"
#include "plugins/default_registry.h"
#include "syntax/json_writer.h"

namespace stowage {
namespace {

using TextMap = std::map<std::string, std::string, std::less<>>;

// An unquoted word stays unquoted, so that kubectl reads 0644 or yes just as it would have in the workload.
JsonWriter& CopyAsWritten(Field value, JsonWriter& json) {
  if (!value.IsContainer()) {
    const auto is_word = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '.' || c == '+'; };
    const bool is_bare = value.Is(Document::Type::kPlain) && std::ranges::all_of(value.Text(), is_word);
    return is_bare && !value.Text().empty() ? json.Raw(value.Text()) : json.Value(value);
  }
  const bool is_object = value.Is(Document::Type::kObject);
  is_object ? json.BeginObject() : json.BeginArray();
  for (const Field child : value.Peek()) CopyAsWritten(child, is_object ? json.Key(child.key()) : json);
  return is_object ? json.EndObject() : json.EndArray();
}

void CopyMembersBut(Field object, std::initializer_list<std::string_view> left_out, JsonWriter& json) {
  for (const Field member : object.Members()) {
    if (!Contains(left_out, member.key())) CopyAsWritten(member, json.Key(member.key()));
  }
}

TextMap TextMapOf(Field object) {
  TextMap map;
  for (const Field member : object.Members()) map.emplace(member.key(), member.Text());
  return map;
}

void WriteTextMap(std::string_view key, const TextMap& map, JsonWriter& json) {
  if (map.empty()) return;
  json.BeginObject(key);
  for (const auto& [name, text] : map) json.Member(name, text);
  json.EndObject();
}

void BeginManifest(std::string_view kind, const ObjectMeta& meta, const TextMap& labels, const TextMap& annotations,
                   JsonWriter& json) {
  json.BeginObject().Member("apiVersion", "v1").Member("kind", kind);
  json.BeginObject("metadata").Member("name", meta.name).Member("namespace", meta.ns);
  WriteTextMap("labels", labels, json);
  WriteTextMap("annotations", annotations, json);
  json.EndObject();
}

// The model's annotations replace those that Stowage reads, which drops what an earlier node gave a stored pod.
TextMap AnnotationsFor(Field written, const Pod& pod, const Allocation* allocation) {
  TextMap annotations = TextMapOf(written);
  annotations.erase("kubectl.kubernetes.io/last-applied-configuration");
  static const Schema kSchema = DefaultSchema();
  for (const Label& read : DecodeAnnotations(written, kSchema)) annotations.erase(read.key);
  for (const Label& own : pod.meta.annotations) annotations[own.key] = own.value;
  if (!allocation) return annotations;
  for (const Label& allocated : allocation->annotations) annotations[allocated.key] = allocated.value;
  return annotations;
}

// The node passes the pod's own required terms, so naming it can replace them.
void WriteAffinityTo(std::string_view node, Field affinity, JsonWriter& json) {
  CopyMembersBut(affinity, {"nodeAffinity"}, json.BeginObject("affinity"));
  json.BeginObject("nodeAffinity").BeginObject("requiredDuringSchedulingIgnoredDuringExecution");
  json.BeginArray("nodeSelectorTerms").BeginObject().BeginArray("matchFields").BeginObject();
  json.Member("key", "metadata.name").Member("operator", "In").ArrayMember("values", std::array{node});
  json.EndObject().EndArray().EndObject().EndArray().EndObject().EndObject().EndObject();
}

void WriteVolumes(Field written, const Workload& workload, const Pod& pod, JsonWriter& json) {
  const std::vector<ClaimTemplate>& templates = workload.claim_templates;
  if (!written && templates.empty()) return;
  json.BeginArray("volumes");
  for (const ClaimTemplate& each : templates) {
    json.BeginObject().Member("name", each.name).BeginObject("persistentVolumeClaim");
    json.Member("claimName", each.StatefulName(pod.meta.name)).EndObject().EndObject();
  }
  for (const Field volume : written.Items()) {
    if (std::ranges::find(templates, volume["name"].Text(), &ClaimTemplate::name) == templates.end())
      CopyAsWritten(volume, json);
  }
  json.EndArray();
}

std::string PodManifest(const Cluster& cluster, const WorkloadTemplate& workload_template, PodId id) {
  const Field root(*workload_template.manifest);
  const Field written = workload_template.IsPod() ? root : root["spec"]["template"];
  const Field spec = written["spec"];
  const Pod& pod = cluster.pod(id);
  const std::string& node = cluster.nodes().NameOf(*cluster.NodeOf(id));
  const Allocation* allocation = cluster.AllocationOf(id).get();
  const bool needs_scheduler = allocation && std::ranges::any_of(allocation->parts(), &Allocation::Part::NeedsPreBind);

  TextMap labels;
  for (const Label& label : pod.meta.labels) labels[label.key] = label.value;
  JsonWriter json;
  BeginManifest("Pod", pod.meta, labels,
                AnnotationsFor(written["metadata"]["annotations"], pod, needs_scheduler ? nullptr : allocation), json);
  json.BeginObject("spec");
  if (needs_scheduler) {
    WriteAffinityTo(node, spec["affinity"], json);
  } else {
    json.Member("nodeName", node);
    if (spec["affinity"]) CopyAsWritten(spec["affinity"], json.Key("affinity"));
  }
  const bool is_stateful = workload_template.workload.kind == "StatefulSet";
  if (is_stateful) json.Member("hostname", pod.meta.name);
  if (const Field service = root["spec"]["serviceName"]; is_stateful && service)
    json.Member("subdomain", service.Text());
  CopyMembersBut(spec,
                 {"nodeName", "affinity", "volumes", "ephemeralContainers", is_stateful ? "hostname" : "",
                  is_stateful ? "subdomain" : ""},
                 json);
  WriteVolumes(spec["volumes"], workload_template.workload, pod, json);
  return json.EndObject().EndObject().Take();
}

}  // namespace

std::vector<std::string> ManifestsFor(const Cluster& cluster, const WorkloadTemplate& workload_template, PodId pod) {
  std::vector<std::string> manifests;
  const ObjectMeta& owner = cluster.pod(pod).meta;
  for (const Field written : Field(*workload_template.manifest)["spec"]["volumeClaimTemplates"].Items()) {
    const Field metadata = written["metadata"];
    const auto* claim = cluster.objects().Find<PersistentVolumeClaim>(
        ObjectKey(owner.ns, ClaimTemplate{metadata["name"].String()}.StatefulName(owner.name)));
    if (!claim || !claim->meta.IsManifest()) continue;
    JsonWriter json;
    BeginManifest("PersistentVolumeClaim", claim->meta, TextMapOf(metadata["labels"]),
                  TextMapOf(metadata["annotations"]), json);
    manifests.push_back(CopyAsWritten(written["spec"], json.Key("spec")).EndObject().Take());
  }
  manifests.push_back(PodManifest(cluster, workload_template, pod));
  return manifests;
}

}  // namespace stowage
