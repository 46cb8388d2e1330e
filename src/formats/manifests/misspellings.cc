#include "formats/manifests/misspellings.h"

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

std::string Advice(Field unread) {
  for (const std::string_view valid : unread.ValidSiblingKeys()) {
    if (IsNearMiss(unread.key(), valid)) return fmt::format("did you mean \"{}\"?", valid);
  }
  for (const Home& home : kHomes) {
    if (home.key == unread.key()) return fmt::format("it belongs in {}", home.place);
  }
  const std::string_view holder = unread.Parent().key();
  if (holder == "resources" && unread.key() != "claims") return "it belongs in requests or limits";
  if (holder == "labelSelector" || holder == "namespaceSelector" || holder == "selector")
    return "a label belongs in matchLabels";
  return "";
}

}  // namespace

void FindMisspellings(Field manifest, std::vector<std::string>& warnings) {
  constexpr size_t kMostKeysJudged = 200;  // Each costs a pass over the lookups.
  size_t judged = 0;
  for (const Field unread : manifest.UnreadMembers()) {
    if (unread.Parent().key() == "annotations" || unread.Parent().key() == "status") continue;
    if (++judged > kMostKeysJudged) break;
    const std::string advice = Advice(unread);
    if (!advice.empty()) warnings.push_back(fmt::format("{}: unknown field, ignored; {}", unread.Where(), advice));
  }
}

}  // namespace stowage
