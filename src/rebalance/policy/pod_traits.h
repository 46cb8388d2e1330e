#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/pod.h"

namespace stowage {

// Koordinator's classes, first to be evicted first.
enum class KoordPriority { kFree, kBatch, kMid, kProd };
enum class KoordQos { kBestEffort, kLatencySensitive, kReserved, kExclusive, kSystem };

Qos QosOf(const Pod& pod);
KoordQos KoordQosOf(const Pod& pod);
KoordPriority KoordPriorityOf(const Pod& pod);
std::string_view NameOf(Qos qos);
std::string_view NameOf(KoordQos qos);
std::string_view NameOf(KoordPriority priority);
std::string_view NameOf(Phase phase);

int32_t DeletionCostOf(const Pod& pod);
int32_t EvictionCostOf(const Pod& pod);
bool PrefersNoEviction(const Pod& pod);
// Whether the descheduler's evict annotation is "false". People set that to protect a pod, and upstream reads no value.
bool DeclinesEviction(const Pod& pod);
// The annotation by which the pod asks autoscalers not to disrupt it, in words, or nothing.
std::optional<std::string> WhyNotToDisrupt(const Pod& pod, Time now);

// Its controller, else its first owner, else null.
const OwnerReference* MainOwnerOf(const Pod& pod);
// That owner, which replaces the pod: "ReplicaSet shop/web-5d8f", or empty. To name it to people, see TopOwnerOf.
std::string OwnerKeyOf(const Pod& pod);
std::string OwnerKeyOf(std::string_view ns, const OwnerReference& owner);

}  // namespace stowage
