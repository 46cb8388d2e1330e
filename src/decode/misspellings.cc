#include "decode/misspellings.h"

#include <algorithm>

#include "base/text.h"

namespace stowage {
namespace {

struct Home {
  std::string_view key;
  std::string_view place;
};

constexpr Home kHomes[] = {
    {"nodeSelector", "the pod's spec"},
    {"affinity", "the pod's spec"},
    {"tolerations", "the pod's spec"},
    {"topologySpreadConstraints", "the pod's spec"},
    {"priorityClassName", "the pod's spec"},
    {"schedulerName", "the pod's spec"},
    {"nodeAffinity", "the pod's spec.affinity"},
    {"podAffinity", "the pod's spec.affinity"},
    {"podAntiAffinity", "the pod's spec.affinity"},
    {"requiredDuringSchedulingIgnoredDuringExecution", "nodeAffinity, podAffinity or podAntiAffinity"},
    {"preferredDuringSchedulingIgnoredDuringExecution", "nodeAffinity, podAffinity or podAntiAffinity"},
    {"priorityClass", "the pod's spec, as priorityClassName"},
    {"runtimeClass", "the pod's spec, as runtimeClassName"},
    {"scheduler", "the pod's spec, as schedulerName"},
    {"topologySpread", "the pod's spec, as topologySpreadConstraints"},
    {"required", "an affinity, as requiredDuringSchedulingIgnoredDuringExecution"},
    {"preferred", "an affinity, as preferredDuringSchedulingIgnoredDuringExecution"},
    {"nodeSelectorTerms", "nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution"},
    {"taints", "a Node's spec; a pod has tolerations"},
    {"antiAffinity", "the pod's spec.affinity, as podAntiAffinity"},
    {"replicas", "the spec of a Deployment, ReplicaSet or StatefulSet"},
    {"resources", "a container"},
    {"requests", "a container's resources"},
    {"limits", "a container's resources"},
    {"cpu", "resources.requests or resources.limits"},
    {"memory", "resources.requests or resources.limits"},
    {"matchLabels", "a selector"},
    {"matchExpressions", "a selector or a node selector term"},
};

bool IsNearMiss(std::string_view key, std::string_view valid) {
  const size_t allowed = valid.size() < 8 ? 1 : valid.size() < 24 ? 2 : 8;
  const size_t apart = std::max(key.size(), valid.size()) - std::min(key.size(), valid.size());
  return apart <= allowed && EditDistance(key, valid) <= allowed;
}

std::string AdviceOnPlace(Field unread) {
  const auto* home = std::ranges::find(kHomes, unread.key(), &Home::key);
  return home == std::end(kHomes) ? "" : fmt::format("it belongs in {}", home->place);
}

// What was indented too far ends up within the field above it, which may be one that nobody reads.
std::vector<Field> IndentedInto(Field unread) {
  constexpr std::string_view kHolders[] = {
      "securityContext", "livenessProbe", "readinessProbe", "startupProbe",    "lifecycle", "env",
      "envFrom",         "volumeMounts",  "dnsConfig",      "imagePullSecrets"};
  std::vector<Field> members;
  if (!Contains(kHolders, unread.key())) return members;
  for (const Field child : unread.Peek()) {
    if (unread.Is(Document::Type::kObject)) members.push_back(child);
    for (const Field member : child.Peek()) {
      if (unread.Is(Document::Type::kArray)) members.push_back(member);
    }
  }
  return members;
}

std::string Advice(Field unread) {
  for (const std::string_view valid : unread.ValidSiblingKeys()) {
    if (IsNearMiss(unread.key(), valid)) return fmt::format("did you mean \"{}\"?", valid);
  }
  if (std::string place = AdviceOnPlace(unread); !place.empty()) return place;
  const std::string_view holder = unread.Parent().key();
  if (holder == "resources" && unread.key() != "claims") return "it belongs in requests or limits";
  if (holder == "labelSelector" || holder == "namespaceSelector" || holder == "selector")
    return "a label belongs in matchLabels";
  return "";
}

}  // namespace

void FindMisspellings(Field manifest, std::vector<std::string>& warnings) {
  constexpr size_t kMostKeysJudged = 200;  // Each costs a pass over the lookups.
  const size_t most_warnings = warnings.size() + kMostKeysJudged;
  const auto warn = [&](Field field, const std::string& advice) {
    if (advice.empty() || warnings.size() >= most_warnings) return;
    warnings.push_back(fmt::format("{}: unknown field, ignored; {}", field.Where(), advice));
  };
  size_t evaluated = 0;
  for (const Field unread : manifest.UnreadMembers()) {
    if (unread.Parent().key() == "annotations" || unread.Parent().key() == "status") continue;
    if (++evaluated > kMostKeysJudged) break;
    warn(unread, Advice(unread));
    for (const Field member : IndentedInto(unread)) warn(member, AdviceOnPlace(member));
  }
}

}  // namespace stowage
