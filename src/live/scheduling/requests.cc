#include "live/scheduling/requests.h"

#include "base/clock.h"
#include "syntax/json_writer.h"

namespace stowage {
namespace {

// Leaves the condition open.
void BeginCondition(JsonWriter& json, std::string_view type, std::string_view status, std::string_view reason,
                    std::string_view message) {
  json.BeginArray("conditions").BeginObject().Member("type", type).Member("status", status);
  json.Member("reason", reason).Member("message", message);
}

}  // namespace

Request BindRequest(const ObjectMeta& pod, std::string_view node, std::span<const Label> annotations) {
  JsonWriter json;
  json.BeginObject().Member("apiVersion", "v1").Member("kind", "Binding");
  json.BeginObject("metadata").Member("name", pod.name).Member("uid", pod.uid);
  json.Member("resourceVersion", pod.resource_version);
  if (!annotations.empty()) {
    json.BeginObject("annotations");
    for (const Label& annotation : annotations) json.Member(annotation.key, annotation.value);
    json.EndObject();
  }
  json.EndObject().BeginObject("target").Member("kind", "Node").Member("name", node).EndObject();
  return {"POST", ObjectPath(BuiltInKind("Pod"), pod) + "/binding", json.EndObject().Take()};
}

Request PatchRequest(const ObjectPatch& patch) {
  const std::string path = ObjectPath(*patch.kind, ObjectMeta::OfKey(patch.key));
  if (patch.verb == ObjectPatch::Verb::kCreate) return {"POST", path.substr(0, path.rfind('/')), patch.json};
  if (patch.verb == ObjectPatch::Verb::kDelete) return {"DELETE", path, patch.json};
  return {"PATCH", patch.subresource.empty() ? path : path + "/" + patch.subresource, patch.json, kMergePatch};
}

Request UnscheduledRequest(const Pod& pod, std::string_view reason, std::string_view message,
                           std::string_view nominated_node, std::optional<Time> probed) {
  JsonWriter json = BeginPatchOf(pod.meta);
  json.EndObject().BeginObject("status").Member("nominatedNodeName", nominated_node);
  BeginCondition(json, "PodScheduled", "False", reason, message);
  if (probed) json.Member("lastProbeTime", FormatTime(*probed));
  if (pod.generation > 0) json.Member("observedGeneration", pod.generation);
  if (pod.status.unscheduled_message.empty()) json.Member("lastTransitionTime", FormatTime(WallTime()));
  json.EndObject().EndArray().EndObject();
  return {"PATCH", ObjectPath(BuiltInKind("Pod"), pod.meta) + "/status", json.EndObject().Take(), kStrategicMergePatch};
}

Request NominateRequest(const ObjectMeta& pod, std::string_view node) {
  JsonWriter json;
  json.BeginObject().BeginObject("metadata").Member("uid", pod.uid).EndObject();
  json.BeginObject("status").Member("nominatedNodeName", node).EndObject();
  return PatchRequest({&BuiltInKind("Pod"), pod.Key(), json.EndObject().Take(), "status"});
}

ObjectPatch AnnotationsPatch(const ObjectMeta& pod, std::span<const Label> annotations) {
  JsonWriter json;
  json.BeginObject().BeginObject("metadata").Member("uid", pod.uid).BeginObject("annotations");
  for (const Label& annotation : annotations) json.Member(annotation.key, annotation.value);
  return {&BuiltInKind("Pod"), pod.Key(), json.EndObject().EndObject().EndObject().Take(), "status"};
}

Request MarkPreemptedRequest(const ObjectMeta& victim, std::string_view scheduler_name) {
  JsonWriter json;
  json.BeginObject().BeginObject("metadata").Member("uid", victim.uid).EndObject().BeginObject("status");
  BeginCondition(json, "DisruptionTarget", "True", "PreemptionByScheduler",
                 fmt::format("{}: preempting to accommodate a higher priority pod", scheduler_name));
  json.Member("lastTransitionTime", FormatTime(WallTime())).EndObject().EndArray().EndObject();
  return {"PATCH", ObjectPath(BuiltInKind("Pod"), victim) + "/status", json.EndObject().Take(), kStrategicMergePatch};
}

Request DeletePodRequest(const ObjectMeta& pod) {
  JsonWriter json;
  json.BeginObject().BeginObject("preconditions").Member("uid", pod.uid).EndObject();
  return {"DELETE", ObjectPath(BuiltInKind("Pod"), pod), json.EndObject().Take()};
}

}  // namespace stowage
