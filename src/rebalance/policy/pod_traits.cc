#include "rebalance/policy/pod_traits.h"

#include <algorithm>
#include <array>
#include <limits>

#include "base/text.h"

namespace stowage {
namespace {

constexpr std::array<std::string_view, 4> kKoordPriorityNames = {"koord-free", "koord-batch", "koord-mid",
                                                                 "koord-prod"};
constexpr std::array<std::string_view, 5> kKoordQosNames = {"BE", "LS", "LSR", "LSE", "SYSTEM"};

template <class Enum, size_t N>
std::optional<Enum> Named(const std::array<std::string_view, N>& names, std::string_view name) {
  const auto found = std::ranges::find(names, name);
  return found == names.end() ? std::nullopt : std::optional(static_cast<Enum>(found - names.begin()));
}

std::optional<KoordPriority> KoordClassOfPriority(int32_t priority) {
  switch (priority / 1000) {
    case 3: return KoordPriority::kFree;
    case 5: return KoordPriority::kBatch;
    case 7: return KoordPriority::kMid;
    case 9: return KoordPriority::kProd;
    default: return std::nullopt;
  }
}

// Anything but a plain 32-bit number counts as 0.
int32_t CostIn(const Pod& pod, std::string_view annotation) {
  const std::string_view text = pod.meta.annotations.Value(annotation);
  if (text.empty() || text[0] == '+' || text[0] == '0') return 0;
  const int64_t cost = ParseInteger(text).value_or(0);
  return std::in_range<int32_t>(cost) ? static_cast<int32_t>(cost) : 0;
}

}  // namespace

Qos QosOf(const Pod& pod) {
  if (pod.status.qos) return *pod.status.qos;
  bool any = false;
  bool guaranteed = true;
  for (const std::string_view resource : {kCpu, kMemory}) {
    Quantity requested;
    Quantity limited;
    for (const auto* containers : {&pod.spec->containers, &pod.spec->init_containers}) {
      for (const Container& container : *containers) {
        const Quantity limit = container.limits.Find(resource).value_or(Quantity());
        requested += container.requests.Find(resource).value_or(Quantity());
        limited += limit;
        guaranteed = guaranteed && limit != Quantity();
      }
    }
    any = any || requested != Quantity() || limited != Quantity();
    guaranteed = guaranteed && requested == limited;
  }
  if (!any) return Qos::kBestEffort;
  return guaranteed ? Qos::kGuaranteed : Qos::kBurstable;
}

KoordQos KoordQosOf(const Pod& pod) {
  if (const auto labelled = Named<KoordQos>(kKoordQosNames, pod.meta.labels.Value(kKoordQosLabel))) {
    return *labelled;
  }
  constexpr std::array kByQos = {KoordQos::kBestEffort, KoordQos::kLatencySensitive, KoordQos::kReserved};
  return kByQos.at(static_cast<size_t>(QosOf(pod)));
}

KoordPriority KoordPriorityOf(const Pod& pod) {
  const std::string* label = pod.meta.labels.Find("koordinator.sh/priority-class");
  const auto known = label ? Named<KoordPriority>(kKoordPriorityNames, *label) : KoordClassOfPriority(pod.Priority());
  if (known) return *known;
  return KoordQosOf(pod) == KoordQos::kBestEffort ? KoordPriority::kBatch : KoordPriority::kProd;
}

std::string_view NameOf(Qos qos) {
  constexpr std::array kNames = {"BestEffort", "Burstable", "Guaranteed"};
  return kNames.at(static_cast<size_t>(qos));
}

std::string_view NameOf(KoordQos qos) { return kKoordQosNames.at(static_cast<size_t>(qos)); }

std::string_view NameOf(KoordPriority priority) { return kKoordPriorityNames.at(static_cast<size_t>(priority)); }

std::string_view NameOf(Phase phase) {
  constexpr std::array kNames = {"Pending", "Running", "Succeeded", "Failed", "Unknown"};
  return kNames.at(static_cast<size_t>(phase));
}

int32_t DeletionCostOf(const Pod& pod) { return CostIn(pod, kDeletionCostAnnotation); }

int32_t EvictionCostOf(const Pod& pod) { return CostIn(pod, kEvictionCostAnnotation); }

bool PrefersNoEviction(const Pod& pod) { return pod.meta.annotations.Has(kPreferNoEvictionAnnotation); }

bool DeclinesEviction(const Pod& pod) {
  constexpr std::array<std::string_view, 3> kFalse = {"false", "False", "FALSE"};
  return Contains(kFalse, pod.meta.annotations.Value(kEvictAnnotation));
}

std::optional<std::string> WhyNotToDisrupt(const Pod& pod, Time now) {
  if (pod.IsFinished()) return std::nullopt;
  if (DeclinesEviction(pod)) return fmt::format("its annotation {} is false", kEvictAnnotation);
  const std::string_view karpenter = pod.meta.annotations.Value(kDoNotDisruptAnnotation);
  // In place of "true", it may give a time for which the pod is protected once it has started.
  const std::optional<Duration> length = ParseDuration(karpenter);
  const bool is_young =
      length && (!pod.status.started || now - *pod.status.started < std::chrono::ceil<std::chrono::seconds>(*length));
  if (karpenter == "true" || is_young) return fmt::format("it has the annotation {}", kDoNotDisruptAnnotation);
  if (pod.meta.annotations.Value(kSafeToEvictAnnotation) == "false")
    return fmt::format("its annotation {} is false", kSafeToEvictAnnotation);
  return std::nullopt;
}

const OwnerReference* MainOwnerOf(const Pod& pod) {
  if (const OwnerReference* controller = pod.meta.Controller()) return controller;
  return pod.meta.owners.empty() ? nullptr : pod.meta.owners.data();
}

std::string OwnerKeyOf(const Pod& pod) {
  const OwnerReference* owner = MainOwnerOf(pod);
  return owner ? OwnerKeyOf(pod.meta.ns, *owner) : std::string();
}

std::string OwnerKeyOf(std::string_view ns, const OwnerReference& owner) {
  return owner.kind + " " + ObjectKey(ns, owner.name);
}

}  // namespace stowage
