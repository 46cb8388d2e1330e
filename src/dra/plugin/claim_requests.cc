#include "dra/plugin/claim_requests.h"

#include <algorithm>
#include <array>

#include "base/clock.h"
#include "base/text.h"
#include "dra/claim_ledger.h"
#include "dra/devices.h"

namespace stowage::dra {
namespace {

void WriteRequirements(std::string_view key, const std::vector<Requirement>& requirements, JsonWriter& json) {
  constexpr std::array kOperators = {"In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"};
  if (requirements.empty()) return;
  json.BeginArray(key);
  for (const Requirement& each : requirements) {
    json.BeginObject().Member("key", each.key).Member("operator", kOperators.at(static_cast<size_t>(each.op)));
    json.ArrayMember("values", each.values).EndObject();
  }
  json.EndArray();
}

void WriteResult(const AllocatedDevice& result, const DeviceChoice& choice, JsonWriter& json) {
  json.BeginObject();
  WriteResultMembers(result, json);
  // Without them, a NoExecute taint that the request tolerates would still evict its pod.
  if (!choice.tolerations_json.empty()) json.Key("tolerations").Raw(choice.tolerations_json);
  if (!result.share_id.empty()) json.Member("shareID", result.share_id);
  if (!result.binding_conditions.empty()) {
    json.ArrayMember("bindingConditions", result.binding_conditions);
    json.ArrayMember("bindingFailureConditions", result.binding_failure_conditions);
  }
  json.EndObject();
}

void WriteConfig(std::string_view source, const DeviceConfig& config, const std::vector<std::string>& requests,
                 JsonWriter& json) {
  json.BeginObject().Member("source", source).ArrayMember("requests", requests);
  json.Key("opaque").Raw(config.opaque_json).EndObject();
}

Result<> WriteConfigs(const ResourceClaimSpec& spec, const std::vector<const DeviceChoice*>& chosen,
                      const ObjectStore& objects, JsonWriter& json) {
  std::vector<std::string_view> classes;
  for (const DeviceChoice* choice : chosen) {
    if (Contains(classes, choice->device_class)) continue;
    classes.emplace_back(choice->device_class);
    const auto* device_class = objects.Find<DeviceClass>(choice->device_class);
    if (!device_class) return Fail("device class {} was deleted", choice->device_class);
    std::vector<std::string> users;
    for (const DeviceChoice* user : chosen) {
      if (user->device_class == choice->device_class) users.push_back(user->name);
    }
    for (const DeviceConfig& config : device_class->config) WriteConfig("FromClass", config, users, json);
  }
  for (const DeviceConfig& config : spec.config) {
    const auto is_covered = [&](const DeviceChoice* choice) { return choice->IsAmong(config.requests); };
    if (config.requests.empty() || std::ranges::any_of(chosen, is_covered))
      WriteConfig("FromClaim", config, config.requests, json);
  }
  return {};
}

Result<> WriteClaimAllocation(const ResourceClaimSpec& spec, const DeviceAllocation& allocation,
                              const ObjectStore& objects, JsonWriter& json) {
  std::vector<const DeviceChoice*> chosen;
  json.BeginObject("allocation").BeginObject("devices").BeginArray("results");
  for (const AllocatedDevice& result : allocation.devices) {
    const DeviceChoice* choice = spec.FindChoice(result.request);
    if (!choice) return Fail("the claim no longer has the request {}", result.request);
    if (!Contains(chosen, choice)) chosen.push_back(choice);
    WriteResult(result, *choice, json);
  }
  json.EndArray().BeginArray("config");
  STOWAGE_TRY(WriteConfigs(spec, chosen, objects, json));
  json.EndArray().EndObject();
  if (allocation.nodes) {
    json.BeginObject("nodeSelector").BeginArray("nodeSelectorTerms");
    for (const NodeSelectorTerm& term : *allocation.nodes) {
      json.BeginObject();
      WriteRequirements("matchExpressions", term.labels, json);
      WriteRequirements("matchFields", term.names, json);
      json.EndObject();
    }
    json.EndArray().EndObject();
  }
  const auto has_conditions = [](const AllocatedDevice& each) { return !each.binding_conditions.empty(); };
  if (std::ranges::any_of(allocation.devices, has_conditions))
    json.Member("allocationTimestamp", FormatTime(WallTime()));
  json.EndObject();
  return {};
}

using Consumers = std::vector<ResourceClaim::Consumer>;

Consumers ConsumersBut(const ResourceClaim& claim, const ObjectMeta& pod) {
  Consumers others = claim.reserved_for;
  std::erase_if(others, [&](const ResourceClaim::Consumer& each) { return each.uid == pod.uid; });
  return others;
}

void WriteConsumers(const Consumers& consumers, JsonWriter& json) {
  json.BeginArray("reservedFor");
  for (const ResourceClaim::Consumer& each : consumers) {
    json.BeginObject().Member("apiGroup", each.api_group).Member("resource", each.resource);
    json.Member("name", each.name).Member("uid", each.uid).EndObject();
  }
  json.EndArray();
}

// The numbers of fields in protobuf.
constexpr uint32_t kMetadataPart = 1;
constexpr uint32_t kStatusPart = 3;

ProtobufEdit OnlyForVersionOf(const ResourceClaim& claim) {
  constexpr uint32_t kResourceVersion = 6;
  return {kMetadataPart, kResourceVersion, {claim.meta.resource_version}};
}

std::vector<ProtobufEdit> FinalizerEdits(const ResourceClaim& claim, std::vector<std::string> finalizers) {
  constexpr uint32_t kFinalizers = 14;
  return {OnlyForVersionOf(claim), {kMetadataPart, kFinalizers, std::move(finalizers)}};
}

std::vector<ProtobufEdit> ConsumerEdits(const ResourceClaim& claim, const Consumers& consumers) {
  constexpr uint32_t kReservedFor = 2, kApiGroup = 1, kResource = 3, kName = 4, kUid = 5;
  ProtobufEdit edit{kStatusPart, kReservedFor};
  for (const ResourceClaim::Consumer& each : consumers) {
    edit.values.push_back(ProtobufField(kApiGroup, each.api_group) + ProtobufField(kResource, each.resource) +
                          ProtobufField(kName, each.name) + ProtobufField(kUid, each.uid));
  }
  return {OnlyForVersionOf(claim), std::move(edit)};
}

JsonWriter BeginStatusPatch(const ResourceClaim& claim) {
  JsonWriter json = BeginPatchOf(claim.meta);
  json.EndObject().BeginObject("status");
  return json;
}

}  // namespace

ObjectPatch ClaimRequests::SetFinalizer(const ResourceClaim& claim, bool is_set) const {
  std::vector<std::string> finalizers = claim.finalizers;
  std::erase(finalizers, kDeleteProtection);
  if (is_set) finalizers.emplace_back(kDeleteProtection);
  return {.kind = &kind_,
          .key = claim.meta.Key(),
          .json = BeginPatchOf(claim.meta).ArrayMember("finalizers", finalizers).EndObject().EndObject().Take(),
          .if_invalid = FinalizerEdits(claim, finalizers)};
}

Result<ObjectPatch> ClaimRequests::Reserve(const ResourceClaim& claim, const ObjectMeta& pod,
                                           const DeviceAllocation* allocation, const ObjectStore& objects) const {
  JsonWriter json = BeginStatusPatch(claim);
  if (allocation) STOWAGE_TRY(WriteClaimAllocation(*claim.spec, *allocation, objects, json));
  Consumers consumers = ConsumersBut(claim, pod);
  consumers.push_back({.resource = "pods", .name = pod.name, .uid = pod.uid});
  WriteConsumers(consumers, json);
  ObjectPatch patch{&kind_, claim.meta.Key(), json.EndObject().EndObject().Take(), "status"};
  // In the status, only an allocation that is there already is immutable.
  if (!allocation) patch.if_invalid = ConsumerEdits(claim, consumers);
  return patch;
}

ObjectPatch ClaimRequests::Unreserve(const ResourceClaim& claim, const ObjectMeta& pod) const {
  JsonWriter json = BeginStatusPatch(claim);
  const Consumers consumers = ConsumersBut(claim, pod);
  WriteConsumers(consumers, json);
  ObjectPatch patch{&kind_, claim.meta.Key(), json.EndObject().EndObject().Take(), "status"};
  patch.if_invalid = ConsumerEdits(claim, consumers);
  return patch;
}

ObjectPatch ClaimRequests::Deallocate(const ResourceClaim& claim) const {
  JsonWriter json = BeginStatusPatch(claim);
  for (const std::string_view field : {"allocation", "reservedFor", "devices"}) json.Key(field).Raw("null");
  return {&kind_, claim.meta.Key(), json.EndObject().EndObject().Take(), "status"};
}

ObjectPatch ClaimRequests::Delete(const ResourceClaim& claim) const {
  JsonWriter json;
  json.BeginObject().BeginObject("preconditions").Member("uid", claim.meta.uid).EndObject();
  return {.kind = &kind_, .key = claim.meta.Key(), .json = json.EndObject().Take(), .verb = ObjectPatch::Verb::kDelete};
}

ObjectPatch ClaimRequests::CreateForExtendedResources(const std::string& key, const ResourceClaimSpec& spec,
                                                      const ObjectMeta& pod) const {
  const bool has_exactly = !kind_.api_version.ends_with("/v1beta1");
  JsonWriter json;
  json.BeginObject().Member("apiVersion", kind_.api_version).Member("kind", kind_.kind).BeginObject("metadata");
  json.Member("name", ObjectMeta::OfKey(key).name).Member("generateName", ExtendedClaimPrefix(pod));
  json.BeginObject("annotations").Member(kExtendedResourceClaimAnnotation, "true").EndObject();
  json.BeginArray("ownerReferences").BeginObject().Member("apiVersion", "v1").Member("kind", "Pod");
  json.Member("name", pod.name).Member("uid", pod.uid).Member("controller", true);
  json.Member("blockOwnerDeletion", true).EndObject().EndArray();
  json.EndObject().BeginObject("spec").BeginObject("devices").BeginArray("requests");
  for (const DeviceRequest& request : spec.requests) {
    const DeviceChoice& only = request.choices[0];
    json.BeginObject().Member("name", only.name);
    if (has_exactly) json.BeginObject("exactly");
    json.Member("deviceClassName", only.device_class)
        .Member("allocationMode", "ExactCount")
        .Member("count", only.count);
    if (has_exactly) json.EndObject();
    json.EndObject();
  }
  json.EndArray().EndObject().EndObject().EndObject();
  return {.kind = &kind_, .key = key, .json = json.Take(), .verb = ObjectPatch::Verb::kCreate};
}

std::string ExtendedClaimPrefix(const ObjectMeta& pod) {
  constexpr size_t kLongestPrefix = 58;  // As the API server cuts it.
  std::string prefix = (pod.name + "-extended-resources-").substr(0, kLongestPrefix);
  if (prefix.ends_with('.')) prefix.back() = '-';
  return prefix;
}

ObjectPatch SetExtendedResourceStatus(const ObjectMeta& pod, const PodClaim* claim) {
  JsonWriter json;
  json.BeginObject().BeginObject("metadata").Member("uid", pod.uid).EndObject();
  json.BeginObject("status").Key("extendedResourceClaimStatus");
  if (claim) {
    json.BeginObject().Member("resourceClaimName", ObjectMeta::OfKey(claim->key).name).BeginArray("requestMappings");
    for (const RequestMapping& each : claim->mappings) {
      json.BeginObject().Member("containerName", each.container).Member("resourceName", each.resource);
      json.Member("requestName", each.request).EndObject();
    }
    json.EndArray().EndObject();
  } else {
    json.Raw("null");
  }
  return {&BuiltInKind("Pod"), pod.Key(), json.EndObject().EndObject().Take(), "status"};
}

}  // namespace stowage::dra
