#include "controllers/quota.h"

#include <algorithm>
#include <cctype>

#include "base/text.h"
#include "controllers/limit_ranges.h"

namespace stowage {
namespace {

constexpr std::string_view kRequestsPrefix = "requests.";
constexpr std::string_view kLimitsPrefix = "limits.";

// A quota's name for a resource of pods, taken apart: "limits.cpu", or "cpu" for "requests.cpu".
struct QuotaName {
  explicit QuotaName(std::string_view name) : is_limit(name.starts_with(kLimitsPrefix)), resource(name) {
    if (is_limit) resource.remove_prefix(kLimitsPrefix.size());
    if (name.starts_with(kRequestsPrefix)) resource.remove_prefix(kRequestsPrefix.size());
    // Of an extended resource, only "requests." counts.
    if (IsExtendedResource(resource) && !name.starts_with(kRequestsPrefix)) resource = {};
  }

  bool is_limit;
  std::string_view resource;
};

int64_t AmountFor(std::string_view name, Quantity quantity) {
  return QuotaName(name).resource == kCpu ? quantity.Millis() : quantity.Units();
}

int64_t SaturatedSum(int64_t base, int64_t amount, int64_t times) {
  return static_cast<int64_t>(std::clamp<__int128_t>(base + __int128_t{amount} * times, 0, INT64_MAX));
}

bool IsBestEffort(const PodSpec& spec) {
  const auto asks = [](const ResourceList& list) { return list.Amount(kCpu) > 0 || list.Amount(kMemory) > 0; };
  const auto container_asks = [&](const Container& each) { return asks(each.requests) || asks(each.limits); };
  return !asks(spec.pod_requests) && !asks(spec.pod_limits) && std::ranges::none_of(spec.containers, container_asks) &&
         std::ranges::none_of(spec.init_containers, container_asks);
}

// A term that names only its pod's own namespace reads the same as one that names none.
bool LooksAtOtherNamespaces(const PodSpec& spec, std::string_view ns) {
  return std::ranges::any_of(spec.affinity, [&](const AffinityTerm& term) {
    return !term.pods.namespace_labels.selects_nothing ||
           std::ranges::any_of(term.pods.namespaces, [&](const std::string& other) { return other != ns; });
  });
}

bool IsInScope(const Quotas::Quota& quota, const PodSpec& spec) {
  return std::ranges::all_of(quota.scopes, [&](const Requirement& scope) {
    if (scope.key == "Terminating") return spec.has_deadline;
    if (scope.key == "NotTerminating") return !spec.has_deadline;
    if (scope.key == "BestEffort") return IsBestEffort(spec);
    if (scope.key == "NotBestEffort") return !IsBestEffort(spec);
    if (scope.key == "CrossNamespacePodAffinity") return LooksAtOtherNamespaces(spec, ObjectMeta::OfKey(quota.key).ns);
    return scope.key == "PriorityClass" && scope.Accepts(spec.priority_class.empty() ? nullptr : &spec.priority_class);
  });
}

bool IsInScope(const Quotas::Quota& quota, const ClaimSpec& claim) {
  return std::ranges::all_of(quota.scopes, [&](const Requirement& scope) {
    return scope.key == "VolumeAttributesClass" &&
           scope.Accepts(claim.attributes_class.empty() ? nullptr : &claim.attributes_class);
  });
}

// Only CPU and memory must be given by every container, and not where the pod gives its own.
const Container* ContainerLacking(const PodSpec& spec, QuotaName name) {
  if (name.resource != kCpu && name.resource != kMemory) return nullptr;
  if (!spec.pod_requests.empty() || !spec.pod_limits.empty()) return nullptr;
  for (const auto* containers : {&spec.containers, &spec.init_containers}) {
    for (const Container& container : *containers) {
      if (!(name.is_limit ? container.limits : container.requests).Has(name.resource)) return &container;
    }
  }
  return nullptr;
}

}  // namespace

Quantity Quotas::Line::QuantityOf(int64_t amount) const {
  return stowage::QuantityOf(QuotaName(name).resource, amount);
}

std::string Quotas::Line::Format(int64_t amount) const { return FormatQuantity(name, QuantityOf(amount)); }

Quotas::Charge& Quotas::Charge::operator+=(const Charge& other) {
  for (size_t i = 0; i < amounts.size(); ++i) amounts[i] = SaturatedSum(amounts[i], other.amounts[i], 1);
  return *this;
}

void Quotas::AddQuota(const ResourceQuota& quota, const ResourceList& used) {
  Quota& added = quotas_.emplace_back(Quota{quota.meta.Key(), quota.scopes});
  for (const auto& [name, hard] : quota.hard)
    added.lines.push_back({name, AmountFor(name, hard), AmountFor(name, used.Find(name).value_or(Quantity()))});
}

Quotas::Quotas(const ObjectStore& objects, std::string_view ns, DeviceNames device_names)
    : device_names_(std::move(device_names)) {
  for (const auto& [key, quota] : objects.InNamespace<ResourceQuota>(ns)) AddQuota(quota, {});
  if (empty()) return;
  for (const auto& [key, claim] : objects.InNamespace<PersistentVolumeClaim>(ns)) Add(ChargeOf(claim.spec));
  for (const auto& [key, workload] : objects.InNamespace<Workload>(ns)) Add(ChargeOfWorkload(workload.kind));
  for (const auto& [key, claim] : objects.InNamespace<ResourceClaim>(ns)) {
    if (!claim.meta.HasOwnerOfKind("Pod")) Add(ChargeOf(*claim.spec));
  }
  ReadClaimTemplates(objects, ns);
}

void Quotas::ReadClaimTemplates(const ObjectStore& objects, std::string_view ns) {
  for (const auto& [key, each] : objects.InNamespace<ResourceClaimTemplate>(ns))
    claim_templates_.emplace(each.meta.name, each.spec);
}

Quotas Quotas::AsReported(const ObjectStore& objects, std::string_view ns) {
  Quotas quotas;
  for (const auto& [key, quota] : objects.InNamespace<ResourceQuota>(ns)) quotas.AddQuota(quota, quota.used);
  if (!quotas.empty()) quotas.ReadClaimTemplates(objects, ns);
  return quotas;
}

std::vector<ResourceQuota> Quotas::Raised(const ObjectStore& objects) const {
  std::vector<ResourceQuota> raised;
  for (const Quota& quota : quotas_) {
    ResourceQuota stored = *objects.Find<ResourceQuota>(quota.key);
    bool rose = false;
    for (const Line& line : quota.lines) {
      if (line.used <= AmountFor(line.name, stored.used.Find(line.name).value_or(Quantity()))) continue;
      stored.used[line.name] = line.QuantityOf(line.used);
      rose = true;
    }
    if (rose) raised.push_back(std::move(stored));
  }
  return raised;
}

template <class AmountOf>
Quotas::Charge Quotas::ChargeBy(AmountOf amount_of) const {
  Charge charge;
  for (const Quota& quota : quotas_) {
    for (const Line& line : quota.lines) charge.amounts.push_back(amount_of(quota, line.name));
  }
  return charge;
}

Quotas::Charge Quotas::ChargeOf(const PodSpec& pod, bool holds_resources) const {
  if (empty()) return {};
  const ResourceList requests = PodRequests(pod);
  std::optional<ResourceList> limits;
  std::optional<std::string> fault;
  Charge charge = ChargeBy([&](const Quota& quota, std::string_view line) -> int64_t {
    if (!IsInScope(quota, pod)) return 0;
    if (line == "count/pods") return 1;
    if (!holds_resources) return 0;
    if (line == kPods) return 1;
    const QuotaName name(line);
    if (const Container* lacking = fault ? nullptr : ContainerLacking(pod, name))
      fault = fmt::format("ResourceQuota {}: container {} must specify {}", quota.key, lacking->name, line);
    if (name.is_limit && !limits) limits = PodLimits(pod);
    return (name.is_limit ? *limits : requests).Amount(name.resource);
  });
  charge.fault = std::move(fault);
  for (const PodResourceClaim& entry : pod.resource_claims) {
    const auto source = claim_templates_.find(entry.template_name);
    if (holds_resources && source != claim_templates_.end()) charge += ChargeOf(*source->second);
  }
  return charge;
}

Quotas::Charge Quotas::ChargeOf(const ResourceClaimSpec& claim, const ResourceList& already) const {
  constexpr std::string_view kOfClass = ".deviceclass.resource.k8s.io/devices";
  return ChargeBy([&](const Quota& quota, std::string_view line) -> int64_t {
    if (!quota.scopes.empty()) return 0;
    if (line == "count/resourceclaims.resource.k8s.io") return 1;
    const std::string_view resource = line.starts_with(kRequestsPrefix) ? line.substr(kRequestsPrefix.size()) : "";
    if (const auto served = device_names_.find(resource); served != device_names_.end())
      return std::max<int64_t>(0, claim.MostDevicesOf(served->second) - already.Amount(resource));
    return line.ends_with(kOfClass) ? claim.MostDevicesOf(line.substr(0, line.size() - kOfClass.size())) : 0;
  });
}

Quotas::Charge Quotas::ChargeOf(const ClaimSpec& claim) const {
  const std::string by_class = claim.storage_class.value_or("") + ".storageclass.storage.k8s.io/";
  return ChargeBy([&](const Quota& quota, std::string_view line) -> int64_t {
    if (!IsInScope(quota, claim)) return 0;
    if (line.starts_with(by_class)) line.remove_prefix(by_class.size());
    if (line == "persistentvolumeclaims" || line == "count/persistentvolumeclaims") return 1;
    return line == "requests.storage" ? claim.bytes : 0;
  });
}

Quotas::Charge Quotas::ChargeOfWorkload(std::string_view kind) const {
  std::string plural = fmt::format("{}s", kind);
  std::ranges::transform(plural, plural.begin(), [](unsigned char c) { return static_cast<char>(std::tolower(c)); });
  const std::string_view group = kind == "ReplicationController" ? "" : kind.ends_with("Job") ? ".batch" : ".apps";
  const std::string counted = fmt::format("count/{}{}", plural, group);
  return ChargeBy([&](const Quota& quota, std::string_view line) -> int64_t {
    return quota.scopes.empty() && (line == counted || line == plural) ? 1 : 0;
  });
}

void Quotas::Add(const Charge& charge, int64_t times) {
  auto amount = charge.amounts.begin();
  for (Quota& quota : quotas_) {
    for (Line& line : quota.lines) {
      line.used = SaturatedSum(line.used, *amount++, times);
      line.peak = std::max(line.peak, line.used);
    }
  }
}

std::optional<int64_t> Quotas::RoomFor(const Charge& charge) const {
  if (charge.fault) return 0;
  std::optional<int64_t> room;
  auto next = charge.amounts.begin();
  for (const Quota& quota : quotas_) {
    for (const Line& line : quota.lines) {
      if (const int64_t amount = *next++; amount > 0)
        room = std::min(room.value_or(INT64_MAX), std::max<int64_t>(0, line.hard - line.used) / amount);
    }
  }
  return room;
}

std::optional<std::string> Quotas::WhyRefused(const Charge& charge) const {
  if (charge.fault) return charge.fault;
  auto next = charge.amounts.begin();
  for (const Quota& quota : quotas_) {
    std::vector<std::string> exceeded;
    for (const Line& line : quota.lines) {
      if (const int64_t amount = *next++; amount > 0 && amount > line.hard - line.used) {
        exceeded.push_back(fmt::format("{} is at {} of {}, and {} more is asked for", line.name, line.Format(line.used),
                                       line.Format(line.hard), line.Format(amount)));
      }
    }
    if (!exceeded.empty()) return fmt::format("exceeded quota {}: {}", quota.key, Join(exceeded, "; "));
  }
  return std::nullopt;
}

}  // namespace stowage
