#include "plugins/devices/groups/device_info.h"

#include <algorithm>

#include "plugins/devices/groups/group_name.h"
#include "syntax/json_parser.h"
#include "syntax/json_writer.h"

namespace stowage {
namespace {

constexpr size_t kMostResources = 1024;

constexpr std::string_view ContainersKey(bool init) { return init ? "initcontainer" : "runningcontainer"; }

DeviceAmounts DecodeAmounts(Field object, int64_t least = 0) {
  DeviceAmounts amounts;
  for (const Field member : object.Members()) {
    if (IsGroupResource(member.key()) && !GroupName::Parse(member.key())) {
      member.Reject("is not a group resource; write {}, up to {} /KIND/ID pairs, then /LEAF", kGroupPrefix,
                    GroupName::kMostSteps);
    }
    amounts.insert_or_assign(std::string(member.key()), member.Int(least).value_or(0));
  }
  return amounts;
}

ContainerDeviceInfo DecodeContainerInfo(Field field, bool init) {
  ContainerDeviceInfo container{.name = std::string(field.key()),
                                .init = init,
                                .requests = DecodeAmounts(field["requests"]),
                                .scorer_types = DecodeAmounts(field["scorer"], INT64_MIN),
                                .translated = DecodeAmounts(field["devrequests"])};
  for (const Field member : field["allocatefrom"].Members()) {
    if (!container.Mapped().contains(member.key())) member.Reject("is not among the container's requests; remove it");
    container.allocate_from.insert_or_assign(std::string(member.key()), member.Required().String());
  }
  return container;
}

NodeDeviceInfo DecodeNodeInfo(Field root) {
  NodeDeviceInfo info{.allocatable = DecodeAmounts(root["allocatable"]),
                      .used = DecodeAmounts(root["used"]),
                      .scorer_types = DecodeAmounts(root["scorer"], INT64_MIN)};
  if (info.allocatable.size() > kMostResources) {
    root["allocatable"].Reject("has {} resources; list at most {}", info.allocatable.size(), kMostResources);
  }
  return info;
}

PodDeviceInfo DecodePodInfo(Field root) {
  root.RecordLookups();
  PodDeviceInfo info{.pod_name = root["podname"].String(),
                     .node_name = root["nodename"].String(),
                     .requests = DecodeAmounts(root["requests"])};
  root["requests"][kGenerateTopology].Int(0, 1);
  size_t requests = 0;
  for (const bool init : {false, true}) {
    for (const Field field : root[ContainersKey(init)].Members()) {
      const ContainerDeviceInfo& container = info.containers.emplace_back(DecodeContainerInfo(field, init));
      requests += std::max(container.requests.size(), container.translated.size());
      if (requests > kMostResources) field.Reject("has too many requests; a pod may make {}", kMostResources);
    }
  }
  root.RejectUnknownKeys();  // A misspelt key would start the pod without its devices.
  return info;
}

template <class Info>
Result<Info> ReadInfo(std::string_view annotation, Info (*decode)(Field)) {
  JsonParser parser;
  STOWAGE_ASSIGN(const Document* document, parser.Parse(annotation, kDeviceInfoAnnotation));
  Info info = decode(Field(*document));
  STOWAGE_TRY(document->Status());
  return info;
}

template <class Map>
void WriteUnlessEmpty(JsonWriter& json, std::string_view key, const Map& map) {
  if (map.empty()) return;
  json.BeginObject(key);
  for (const auto& [name, value] : map) json.Member(name, value);
  json.EndObject();
}

void WriteContainers(JsonWriter& json, const std::vector<ContainerDeviceInfo>& containers, bool init) {
  if (std::ranges::count(containers, init, &ContainerDeviceInfo::init) == 0) return;
  json.BeginObject(ContainersKey(init));
  for (const ContainerDeviceInfo& container : containers) {
    if (container.init != init) continue;
    json.BeginObject(container.name);
    WriteUnlessEmpty(json, "requests", container.requests);
    WriteUnlessEmpty(json, "devrequests", container.translated);
    WriteUnlessEmpty(json, "allocatefrom", container.allocate_from);
    WriteUnlessEmpty(json, "scorer", container.scorer_types);
    json.EndObject();
  }
  json.EndObject();
}

}  // namespace

Result<NodeDeviceInfo> ReadNodeDeviceInfo(std::string_view annotation) { return ReadInfo(annotation, DecodeNodeInfo); }

Result<PodDeviceInfo> ReadPodDeviceInfo(std::string_view annotation) { return ReadInfo(annotation, DecodePodInfo); }

std::string WritePodDeviceInfo(const PodDeviceInfo& info) {
  JsonWriter json;
  json.BeginObject();
  if (!info.pod_name.empty()) json.Member("podname", info.pod_name);
  if (!info.node_name.empty()) json.Member("nodename", info.node_name);
  WriteUnlessEmpty(json, "requests", info.requests);
  for (const bool init : {false, true}) WriteContainers(json, info.containers, init);
  return json.EndObject().Take();
}

Labels WithoutDeviceAllocation(const Labels& annotations) {
  const std::string* text = annotations.Find(kDeviceInfoAnnotation);
  if (!text) return annotations;
  Result<PodDeviceInfo> info = ReadPodDeviceInfo(*text);
  if (!info) return annotations;
  info->pod_name.clear();
  info->node_name.clear();
  std::erase_if(info->containers, [](const ContainerDeviceInfo& each) { return each.requests.empty(); });
  for (ContainerDeviceInfo& container : info->containers) {
    container.translated.clear();
    container.allocate_from.clear();
  }
  if (info->containers.empty() && info->requests.empty()) return annotations.Without(kDeviceInfoAnnotation);
  return annotations.With(kDeviceInfoAnnotation, WritePodDeviceInfo(*info));
}

}  // namespace stowage
