#include "dra/kinds.h"

#include <algorithm>

#include "base/text.h"
#include "cel/semver.h"
#include "decode/common.h"
#include "dra/devices.h"
#include "syntax/json_writer.h"

namespace stowage::dra {
namespace {

// The API server's limits. They bound the work that a manifest can ask for, too.
constexpr size_t kMostRequests = 32;
constexpr size_t kMostChoices = 8;
constexpr size_t kMostSelectors = 32;
constexpr size_t kMostConstraints = 32;

template <class Decode>
auto DecodeAtMost(size_t most, Field list, Decode decode) {
  auto decoded = DecodeEach(list, decode);
  if (decoded.size() > most) {
    list.Reject("has {} entries; the limit is {}", decoded.size(), most);
    decoded.clear();
  }
  return decoded;
}

// The first fault in the object so far, or empty. The alpha versions meant other things by the same fields.
std::string FaultIn(Field object) {
  if (const Field version = object["apiVersion"]; version.Text().find("alpha") != std::string_view::npos)
    version.Reject("Stowage cannot read {}; it reads v1, v1beta2 and v1beta1", version.Text());
  return object.Status() ? std::string() : std::string(object.document().fault_in_object());
}

std::vector<std::string> DecodeSelectors(Field selectors) {
  return DecodeAtMost(kMostSelectors, selectors,
                      [](Field selector) { return selector["cel"]["expression"].Required().String(); });
}

DeviceConfig DecodeConfig(Field config) {
  // The parameters are passed on unread, so a snapshot leaves them out.
  const Field opaque = config["opaque"];
  opaque["driver"].Text();
  return {.requests = config["requests"].Strings(), .opaque_json = JsonWriter().Value(opaque).Take()};
}

// Nothing for one that bars no scheduling, as effects that are yet to come must not.
std::optional<Taint> DecodeDeviceTaint(Field taint) {
  Taint decoded{.key = taint["key"].String(), .value = taint["value"].String()};
  const std::string_view effect = taint["effect"].Required().Text();
  if (effect == "NoExecute") decoded.effect = TaintEffect::kNoExecute;
  return effect == "NoExecute" || effect == "NoSchedule" ? std::optional(std::move(decoded)) : std::nullopt;
}

Toleration DecodeDeviceToleration(Field toleration) {
  Toleration decoded{.key = toleration["key"].String(),
                     .any_value = toleration["operator"].OneOf({"Equal", "Exists"}) == 1U,
                     .value = toleration["value"].String()};
  if (const std::string_view effect = toleration["effect"].Text(); !effect.empty()) {
    decoded.effect = effect == "NoSchedule"  ? TaintEffect::kNoSchedule
                     : effect == "NoExecute" ? TaintEffect::kNoExecute
                                             : TaintEffect::kPreferNoSchedule;  // No device has this one.
  }
  return decoded;
}

DeviceChoice DecodeChoice(Field choice, std::string name) {
  const Field tolerations = choice["tolerations"];
  DeviceChoice decoded{.name = std::move(name),
                       .device_class = choice["deviceClassName"].Required().String(),
                       .selectors = DecodeSelectors(choice["selectors"]),
                       .all = choice["allocationMode"].OneOf({"ExactCount", "All"}) == 1U,
                       .count = std::max<int64_t>(1, choice["count"].Int(0).value_or(1)),
                       .admin_access = choice["adminAccess"].Bool(),
                       .tolerations = DecodeEach(tolerations, DecodeDeviceToleration),
                       .capacity = DecodeQuantities(choice["capacity"]["requests"])};
  if (!decoded.tolerations.empty()) decoded.tolerations_json = JsonWriter().Value(tolerations).Take();
  return decoded;
}

DeviceRequest DecodeRequest(Field request) {
  const std::string name = request["name"].Required().String();
  const Field exactly = request["exactly"];
  const Field choices = request["firstAvailable"];
  // v1beta1 has the fields of `exactly` in the request itself.
  if (choices.Items().empty()) {
    return {.choices = {DecodeChoice(!exactly && request["deviceClassName"] ? request : exactly.Required(), name)}};
  }
  if (exactly) exactly.Reject("a request has exactly or firstAvailable; keep one");
  const auto decode = [&](Field choice) {
    return DecodeChoice(choice, name + "/" + choice["name"].Required().String());
  };
  return {.choices = DecodeAtMost(kMostChoices, choices, decode), .is_prioritized = true};
}

DeviceConstraint DecodeConstraint(Field constraint, const ResourceClaimSpec& spec) {
  const Field distinct = constraint["distinctAttribute"];
  const Field match = constraint["matchAttribute"];
  if (distinct && match) distinct.Reject("a constraint has matchAttribute or distinctAttribute; keep one");
  const Field attribute = distinct ? distinct : match;
  if (attribute.Required().Text().find('/') == std::string_view::npos)
    attribute.Reject("needs its domain, as in resource.kubernetes.io/pcieRoot");
  for (const Field name : constraint["requests"].Items()) {
    const auto has_it = [&](const DeviceRequest& request) {
      return std::ranges::any_of(request.choices,
                                 [&](const DeviceChoice& each) { return each.IsAmong({name.String()}); });
    };
    if (std::ranges::none_of(spec.requests, has_it)) name.Reject("the claim has no request \"{}\"", name.Text());
  }
  return {.attribute = attribute.String(),
          .distinct = static_cast<bool>(distinct),
          .requests = constraint["requests"].Strings()};
}

ResourceClaimSpec DecodeSpec(Field devices) {
  ResourceClaimSpec spec{.requests = DecodeAtMost(kMostRequests, devices["requests"], DecodeRequest),
                         .config = DecodeEach(devices["config"], DecodeConfig)};
  spec.constraints = DecodeAtMost(kMostConstraints, devices["constraints"],
                                  [&](Field constraint) { return DecodeConstraint(constraint, spec); });
  for (const DeviceRequest& request : spec.requests) {
    for (const DeviceChoice& choice : request.choices) {
      if (spec.FindChoice(choice.name) != &choice) devices["requests"].Reject("two are named \"{}\"", choice.name);
    }
  }
  return spec;
}

AllocatedDevice DecodeResult(Field result) {
  return {.request = result["request"].String(),
          .driver = result["driver"].Required().String(),
          .pool = result["pool"].Required().String(),
          .device = result["device"].Required().String(),
          .admin_access = result["adminAccess"].Bool(),
          .share_id = result["shareID"].String(),
          .consumed_capacity = DecodeQuantities(result["consumedCapacity"]),
          .binding_conditions = result["bindingConditions"].Strings(),
          .binding_failure_conditions = result["bindingFailureConditions"].Strings()};
}

void DecodeClaimStatus(Field status, ResourceClaim& claim) {
  if (const Field allocation = status["allocation"]) {
    claim.allocation = std::make_shared<const DeviceAllocation>(
        DeviceAllocation{DecodeEach(allocation["devices"]["results"], DecodeResult),
                         DecodeNodeSelectorTerms(allocation["nodeSelector"])});
  }
  claim.reserved_for = DecodeEach(status["reservedFor"], [](Field each) {
    return ResourceClaim::Consumer{each["apiGroup"].String(), each["resource"].String(), each["name"].String(),
                                   each["uid"].String()};
  });
  for (const Field device : status["devices"].Items()) {
    const std::string id =
        fmt::format("{}/{}/{}", device["driver"].Text(), device["pool"].Text(), device["device"].Text());
    for (const Field condition : device["conditions"].Items()) {
      if (DecodeConditionStatus(condition))
        claim.conditions.push_back({id, device["shareID"].String(), condition["type"].String()});
    }
  }
}

Object DecodeResourceClaim(Field object, ObjectMeta meta, const Schema& /*schema*/) {
  ResourceClaim claim{.meta = std::move(meta), .finalizers = object["metadata"]["finalizers"].Strings()};
  ResourceClaimSpec spec = DecodeSpec(object["spec"]["devices"]);
  DecodeClaimStatus(object["status"], claim);
  spec.fault = FaultIn(object);
  claim.spec = std::move(spec);
  return claim;
}

Object DecodeResourceClaimTemplate(Field object, ObjectMeta meta, const Schema& /*schema*/) {
  if (const Field stray = object["spec"]["devices"]) stray.Reject("a template has this under spec.spec");
  ResourceClaimSpec spec = DecodeSpec(object["spec"]["spec"]["devices"]);
  spec.fault = FaultIn(object);
  return ResourceClaimTemplate{std::move(meta), std::move(spec)};
}

Attribute DecodeAttribute(Field field) {
  using Type = Attribute::Type;
  const std::string name(field.key());
  if (!field.IsContainer()) field.RejectForm("needs a type, as in {{string: a100}} or {{int: 2}}");
  if (const Field number = field["int"]) return {name, Type::kInt, std::to_string(number.Int().value_or(0))};
  if (const Field flag = field["bool"]) return {name, Type::kBool, flag.Bool() ? "true" : "false"};
  if (const Field text = field["string"]) return {name, Type::kString, text.String()};
  const Field version = field["version"];
  if (version && !cel::Semver::Parse(version.Text())) version.Reject("is not a semantic version, such as 1.2.3");
  return {name, version ? Type::kVersion : Type::kUnknown, version.String()};
}

Capacity DecodeCapacity(Field field) {
  const Field policy = field["requestPolicy"];
  const Field range = policy["validRange"];
  Capacity capacity{.name = std::string(field.key()),
                    .value = field["value"].Required().AsQuantity().value_or(Quantity()),
                    .default_request = policy["default"].AsQuantity(),
                    .valid_values = DecodeEach(policy["validValues"],
                                               [](Field each) { return each.AsQuantity().value_or(Quantity()); }),
                    .min = range["min"].AsQuantity(),
                    .max = range["max"].AsQuantity(),
                    .step = range["step"].AsQuantity()};
  if (range && !capacity.min) capacity.min = Quantity();
  std::ranges::sort(capacity.valid_values);
  return capacity;
}

std::vector<CounterSet> DecodeCounterSets(Field sets, std::string_view name_key) {
  return DecodeEach(sets, [&](Field set) {
    CounterSet decoded{.name = set[name_key].Required().String()};
    for (const Field counter : set["counters"].Members())
      decoded.counters[counter.key()] = counter["value"].Required().AsQuantity().value_or(Quantity());
    return decoded;
  });
}

Reach DecodeReach(Field holder) {
  return {.node_name = holder["nodeName"].String(),
          .selector = DecodeNodeSelectorTerms(holder["nodeSelector"]),
          .all_nodes = holder["allNodes"].Bool()};
}

SliceDevice DecodeSliceDevice(Field named) {
  const Field field = named["basic"] ? named["basic"] : named;  // As v1beta1 has it.
  SliceDevice device{.name = named["name"].Required().String(),
                     .consumes_counters = DecodeCounterSets(field["consumesCounters"], "counterSet"),
                     .reach = DecodeReach(field),
                     .allows_multiple_allocations = field["allowMultipleAllocations"].Bool(),
                     .binds_to_node = field["bindsToNode"].Bool(),
                     .binding_conditions = field["bindingConditions"].Strings(),
                     .binding_failure_conditions = field["bindingFailureConditions"].Strings()};
  for (const Field attribute : field["attributes"].Members()) device.attributes.push_back(DecodeAttribute(attribute));
  for (const Field capacity : field["capacity"].Members()) device.capacity.push_back(DecodeCapacity(capacity));
  for (const Field taint : field["taints"].Items()) {
    if (std::optional<Taint> barring = DecodeDeviceTaint(taint)) device.taints.push_back(std::move(*barring));
  }
  return device;
}

Object DecodeResourceSlice(Field object, ObjectMeta meta, const Schema& /*schema*/) {
  const Field spec = object["spec"];
  ResourceSlice slice{.meta = std::move(meta),
                      .driver = spec["driver"].Required().String(),
                      .pool = spec["pool"]["name"].Required().String(),
                      .generation = spec["pool"]["generation"].Int().value_or(0),
                      .slices_in_pool = spec["pool"]["resourceSliceCount"].Int().value_or(1),
                      .reach = DecodeReach(spec),
                      .per_device_reach = spec["perDeviceNodeSelection"].Bool(),
                      .shared_counters = DecodeCounterSets(spec["sharedCounters"], "name"),
                      .devices = DecodeEach(spec["devices"], DecodeSliceDevice)};
  if (slice.reach == Reach() && !slice.per_device_reach && !slice.devices.empty())
    spec.Reject("needs one of nodeName, nodeSelector, allNodes and perDeviceNodeSelection");
  slice.is_faulty = !FaultIn(object).empty();
  return slice;
}

Object DecodeDeviceClass(Field object, ObjectMeta meta, const Schema& /*schema*/) {
  const Field spec = object["spec"];
  return DeviceClass{.meta = std::move(meta),
                     .selectors = DecodeSelectors(spec["selectors"]),
                     .config = DecodeEach(spec["config"], DecodeConfig),
                     .extended_resource = spec["extendedResourceName"].String(),
                     .fault = FaultIn(object)};
}

Object DecodeDeviceTaintRule(Field object, ObjectMeta meta, const Schema& /*schema*/) {
  const Field selector = object["spec"]["deviceSelector"];
  const std::optional<Taint> taint = DecodeDeviceTaint(object["spec"]["taint"]);
  return DeviceTaintRule{.meta = std::move(meta),
                         .taint = selector ? taint : std::nullopt,
                         .driver = selector["driver"].String(),
                         .pool = selector["pool"].String(),
                         .device = selector["device"].String(),
                         .device_class = selector["deviceClassName"].String(),
                         .selectors = DecodeSelectors(selector["selectors"])};
}

constexpr KindInfo InVersion(KindInfo kind, std::string_view api_version, const KindInfo* older) {
  kind.api_version = api_version;
  kind.older = older;
  return kind;
}

// The kind in v1, with the versions to fall back on.
template <const KindInfo& Oldest>
struct Versions {
  static constexpr KindInfo kBeta2 = InVersion(Oldest, "resource.k8s.io/v1beta2", &Oldest);
  static constexpr KindInfo kV1 = InVersion(Oldest, "resource.k8s.io/v1", &kBeta2);
};

constexpr std::string_view kBeta1 = "resource.k8s.io/v1beta1";
constexpr KindInfo kOldestClaim{kBeta1, "ResourceClaim", "resourceclaims", true, DecodeResourceClaim};
constexpr KindInfo kOldestTemplate{kBeta1, "ResourceClaimTemplate", "resourceclaimtemplates", true,
                                   DecodeResourceClaimTemplate};
constexpr KindInfo kOldestSlice{kBeta1, "ResourceSlice", "resourceslices", false, DecodeResourceSlice};
constexpr KindInfo kOldestClass{kBeta1, "DeviceClass", "deviceclasses", false, DecodeDeviceClass};
constexpr KindInfo kOldestRule{"resource.k8s.io/v1alpha3", "DeviceTaintRule", "devicetaintrules", false,
                               DecodeDeviceTaintRule};

}  // namespace

const KindInfo kResourceClaimKind = Versions<kOldestClaim>::kV1;
const KindInfo kResourceClaimTemplateKind = Versions<kOldestTemplate>::kV1;
const KindInfo kResourceSliceKind = Versions<kOldestSlice>::kV1;
const KindInfo kDeviceClassKind = Versions<kOldestClass>::kV1;
const KindInfo kDeviceTaintRuleKind = Versions<kOldestRule>::kV1;

}  // namespace stowage::dra
