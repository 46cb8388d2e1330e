#include "bench/awkward_shapes.h"

#include <fmt/core.h>

#include <algorithm>
#include <random>

namespace stowage::bench {
namespace {

enum class Labelling {
  kByApp,
  kByChart,  // Three apps to a namespace, with the same labels in every one.
  kByTeam,   // A namespace to an app, and five to a team. Pods seek their own team and shun the others.
  kByPod,    // As an indexed Job's or a StatefulSet's.
};
enum class Storage { kNone, kZonal, kLocal, kLvm };
enum class Room { kAmple, kNone, kByPreemption, kByNomination };

struct AwkwardShape {
  std::string_view name;
  int replicas = 15;  // With 0, five apps share all the pods.
  Labelling labelling = Labelling::kByApp;
  bool highly_available = false;  // Spread over zones and hosts, one to a host, with a Service and a budget.
  Storage storage = Storage::kNone;
  Room room = Room::kAmple;
  int daemon_sets = 0;
  bool shares_gpus = false;
};

constexpr AwkwardShape kAwkwardShapes[] = {
    {.name = "plain"},
    {.name = "deployments", .highly_available = true},
    {.name = "tenants", .replicas = 5, .labelling = Labelling::kByChart, .highly_available = true},
    {.name = "namespaces", .labelling = Labelling::kByTeam},
    {.name = "giants", .replicas = 0},
    {.name = "zonal-volumes", .replicas = 5, .labelling = Labelling::kByPod, .storage = Storage::kZonal},
    {.name = "local-volumes", .replicas = 5, .labelling = Labelling::kByPod, .storage = Storage::kLocal},
    {.name = "lvm-volumes", .replicas = 5, .labelling = Labelling::kByPod, .storage = Storage::kLvm},
    {.name = "full", .highly_available = true, .room = Room::kNone},
    {.name = "preempting", .highly_available = true, .room = Room::kByPreemption},
    {.name = "nominated", .highly_available = true, .room = Room::kByNomination},
    {.name = "labels", .labelling = Labelling::kByPod},
    {.name = "daemons", .daemon_sets = 12},
    {.name = "gpus", .replicas = 5, .shares_gpus = true},
};

constexpr int kNodeMillicores = 32000;
constexpr std::string_view kHostKey = "kubernetes.io/hostname";

// The JSON members here each end with a comma where another may follow.
class AwkwardCluster {
 public:
  AwkwardCluster(const AwkwardShape& shape, int nodes, int pods, const ObjectWriter& write)
      : shape_(shape), nodes_(nodes), pods_(pods), write_(write) {}

  void Write() {
    if (shape_.storage != Storage::kNone) WriteStorageClass();
    for (int node = 0; node < nodes_; ++node) WriteNode(node);
    const int replicas = shape_.replicas > 0 ? shape_.replicas : pods_ / 5;
    const int apps = (pods_ - shape_.daemon_sets * nodes_) / std::max(1, replicas);
    for (int app = 0; app < apps; ++app) WriteApp(app, replicas, shape_.room != Room::kAmple && app >= apps * 9 / 10);
  }

 private:
  int Below(int bound) { return static_cast<int>(random_() % bound); }

  void WriteObject(std::string_view type, std::string_view ns, std::string_view name, std::string_view body,
                   std::string_view metadata = "") {
    const size_t space = type.find(' ');
    write_(
        fmt::format(R"({{"apiVersion":"{}","kind":"{}","metadata":{{{}"namespace":"{}","name":"{}","uid":"{}"}},{}}})",
                    type.substr(0, space), type.substr(space + 1), metadata, ns, name, ++objects_, body));
  }

  void WriteStorageClass() {
    WriteObject("storage.k8s.io/v1 StorageClass", "", "disks",
                fmt::format(R"("provisioner":"{}","volumeBindingMode":"WaitForFirstConsumer")",
                            shape_.storage == Storage::kLocal ? "kubernetes.io/no-provisioner" : "disks.example"));
    WriteObject("storage.k8s.io/v1 CSIDriver", "", "disks.example",
                fmt::format(R"("spec":{{"storageCapacity":{}}})", shape_.storage == Storage::kLvm));
  }

  // Without a claim, it is available.
  void WriteVolume(std::string_view name, int node, std::string_view claim_ref) {
    const bool is_zonal = shape_.storage == Storage::kZonal;
    WriteObject("v1 PersistentVolume", "", name,
                fmt::format(R"("spec":{{{}"storageClassName":"disks","capacity":{{"storage":"100Gi"}},)"
                            R"("csi":{{"driver":"disks.example","volumeHandle":"{}"}},"nodeAffinity":{{"required":)"
                            R"({{"nodeSelectorTerms":[{{"matchExpressions":[{{"key":"{}","operator":"In",)"
                            R"("values":["{}"]}}]}}]}}}}}},"status":{{"phase":"{}"}})",
                            claim_ref, name, is_zonal ? "topology.kubernetes.io/zone" : kHostKey,
                            is_zonal ? fmt::format("zone-{}", node % 3) : NodeNameOf(node),
                            claim_ref.empty() ? "Available" : "Bound"));
  }

  void WriteNode(int node) {
    const std::string name = NodeNameOf(node);
    write_(NodeJson(node, kNodeMillicores / 1000, 128, shape_.shares_gpus ? 8 : 0));
    if (shape_.storage != Storage::kNone) {
      WriteObject("storage.k8s.io/v1 CSINode", "", name,
                  R"("spec":{"drivers":[{"name":"disks.example","allocatable":{"count":64}}]})");
    }
    for (int i = 0; shape_.storage == Storage::kLocal && i < 4; ++i)
      WriteVolume(fmt::format("{}-{}", name, i), node, "");
    if (shape_.storage == Storage::kLvm) {
      WriteObject(
          "storage.k8s.io/v1 CSIStorageCapacity", "kube-system", name,
          fmt::format(R"("storageClassName":"disks","capacity":"2Ti","nodeTopology":{{"matchLabels":{{"{}":"{}"}}}})",
                      kHostKey, name));
    }
    for (int i = 0; i < shape_.daemon_sets; ++i) {
      WriteObject(
          "v1 Pod", "kube-system", fmt::format("agent-{}-{}", i, node),
          fmt::format(R"("spec":{{"nodeName":"{}","containers":[{{"name":"main","ports":[{{"hostPort":{}}}]}}],)"
                      R"("affinity":{{"nodeAffinity":{{"requiredDuringSchedulingIgnoredDuringExecution":)"
                      R"({{"nodeSelectorTerms":[{{"matchFields":[{{"key":"metadata.name","operator":"In",)"
                      R"("values":["{}"]}}]}}]}}}}}}}})",
                      i == 0 ? "" : name, 9100 + i, name));
    }
  }

  // Returns the pod's volumes.
  std::string WriteClaim(std::string_view ns, std::string_view pod, std::optional<int> node) {
    if (shape_.storage == Storage::kNone) return "";
    if (node) WriteVolume(pod, *node, fmt::format(R"("claimRef":{{"namespace":"{}","name":"{}"}},)", ns, pod));
    WriteObject("v1 PersistentVolumeClaim", ns, pod,
                fmt::format(R"("spec":{{"storageClassName":"disks","volumeName":"{}",)"
                            R"("resources":{{"requests":{{"storage":"50Gi"}}}}}})",
                            node ? pod : ""),
                node ? R"("annotations":{"pv.kubernetes.io/bind-completed":"yes"},)" : "");
    return fmt::format(R"("volumes":[{{"name":"data","persistentVolumeClaim":{{"claimName":"{}"}}}}],)", pod);
  }

  std::string RulesOf(std::string_view selector, int team) const {
    if (shape_.highly_available) {
      return fmt::format(R"({}"affinity":{{"podAntiAffinity":{{"requiredDuringSchedulingIgnoredDuringExecution":)"
                         R"([{{"topologyKey":"{}","labelSelector":{{"matchLabels":{{{}}}}}}}]}}}},)",
                         SpreadJson(fmt::format("{{{}}}", selector)), kHostKey, selector);
    }
    if (shape_.labelling != Labelling::kByTeam) return "";
    return fmt::format(
        R"("affinity":{{"podAffinity":{{"preferredDuringSchedulingIgnoredDuringExecution":[{{"weight":50,)"
        R"("podAffinityTerm":{{"topologyKey":"topology.kubernetes.io/zone","labelSelector":{{}},)"
        R"("namespaceSelector":{{"matchLabels":{{"team":"{0}"}}}}}}}}]}},)"
        R"("podAntiAffinity":{{"preferredDuringSchedulingIgnoredDuringExecution":[{{"weight":10,)"
        R"("podAffinityTerm":{{"topologyKey":"{1}","namespaceSelector":{{}},"labelSelector":)"
        R"({{"matchExpressions":[{{"key":"team","operator":"NotIn","values":["{0}"]}}]}}}}}}]}}}},)",
        team, kHostKey);
  }

  void WriteApp(int app, int replicas, bool is_newcomer) {
    const bool by_chart = shape_.labelling == Labelling::kByChart;
    const bool by_team = shape_.labelling == Labelling::kByTeam;
    const std::string ns = fmt::format("space-{}", by_chart ? app / 3 : by_team ? app : app / 20);
    const std::string name = fmt::format("app-{}", by_chart ? app % 3 : app);
    const std::string selector = fmt::format(R"("app":"{}")", name);
    const std::string team = by_team ? fmt::format(R"("team":"{}")", app / 5) : "";
    const std::string selecting = fmt::format(R"("spec":{{"selector":{{"matchLabels":{{{}}}}})", selector);
    WriteObject("apps/v1 ReplicaSet", ns, name, fmt::format(R"({},"replicas":{}}})", selecting, replicas));
    const std::string owner = fmt::format(
        R"("ownerReferences":[{{"kind":"ReplicaSet","name":"{}","uid":"{}","controller":true}}],)", name, objects_);
    if (by_team) WriteObject("v1 Namespace", "", ns, R"("spec":{})", fmt::format(R"("labels":{{{}}},)", team));
    if (shape_.highly_available) {
      WriteObject("v1 Service", ns, name, fmt::format(R"("spec":{{"selector":{{{}}}}})", selector));
      WriteObject("policy/v1 PodDisruptionBudget", ns, name,
                  selecting + R"(,"maxUnavailable":1},"status":{"disruptionsAllowed":1})");
    }
    const bool has_room = shape_.room == Room::kAmple;
    const int filling = kNodeMillicores / std::max(1, pods_ / 10 * 9 / nodes_);
    const int millicores = has_room ? 100 + Below(900) : is_newcomer ? 1000 + Below(3000) : filling;
    const int priority = shape_.room < Room::kByPreemption ? 0 : 100 * (Below(10) + (is_newcomer ? 5 : 0));
    const std::string spec = fmt::format(
        R"({}"priority":{},"containers":[{{"name":"main","resources":{{"requests":{{{}"cpu":"{}m","memory":"{}Mi"}}}}}}])",
        RulesOf(selector, app / 5), priority,
        shape_.shares_gpus ? fmt::format(R"("koordinator.sh/gpu":"{}",)", 3 + Below(37)) : "", millicores,
        2 * millicores);
    for (int i = 0; i < replicas; ++i) {
      const std::string pod = fmt::format("{}-{}", name, i);
      // A prime step spreads an app over the nodes, and gives every node as many pods.
      std::optional<int> node;
      if (has_room ? Below(10) > 0 : !is_newcomer) node = static_cast<int>(placed_++ * 7919 % nodes_);
      const bool is_nominated = shape_.room == Room::kByNomination && !node && i % 3 == 0;
      const std::string own = shape_.labelling == Labelling::kByPod ? fmt::format(R"("pod":"{}")", pod) : team;
      const std::string volumes = WriteClaim(ns, pod, node);
      const std::string nominated = is_nominated ? NodeNameOf(Below(nodes_)) : "";
      WriteObject("v1 Pod", ns, pod,
                  fmt::format(R"("spec":{{{}"nodeName":"{}",{}}},"status":{{"phase":"{}","nominatedNodeName":"{}"}})",
                              volumes, node ? NodeNameOf(*node) : "", spec, node ? "Running" : "Pending", nominated),
                  fmt::format(R"({}"creationTimestamp":"2025-01-01T00:{:02}:00Z","labels":{{{}{}{}}},)", owner,
                              Below(60), selector, own.empty() ? "" : ",", own));
    }
  }

  const AwkwardShape& shape_;
  int nodes_;
  int pods_;
  const ObjectWriter& write_;
  std::mt19937_64 random_{1};
  int64_t objects_ = 0;
  int64_t placed_ = 0;
};

}  // namespace

std::vector<std::string_view> AwkwardShapeNames() {
  std::vector<std::string_view> names;
  for (const AwkwardShape& shape : kAwkwardShapes) names.push_back(shape.name);
  return names;
}

void WriteAwkwardShape(std::string_view name, int nodes, int pods, const ObjectWriter& write) {
  AwkwardCluster(*std::ranges::find(kAwkwardShapes, name, &AwkwardShape::name), nodes, pods, write).Write();
}

}  // namespace stowage::bench
