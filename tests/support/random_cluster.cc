#include "support/random_cluster.h"

#include <fmt/core.h>

#include "base/text.h"
#include "support/manifests.h"

namespace stowage::test {
namespace {

constexpr int kApps = 12;
constexpr int kClaims = 10;
constexpr const char* kHost = "kubernetes.io/hostname";
constexpr const char* kZone = "topology.kubernetes.io/zone";
constexpr const char* kRequired = "requiredDuringSchedulingIgnoredDuringExecution";
constexpr const char* kPreferred = "preferredDuringSchedulingIgnoredDuringExecution";

}  // namespace

RandomCluster::RandomCluster(uint64_t seed) : random_(seed) {
  for (int number = 0; number < kApps; ++number) apps_.push_back(MakeApp(number));
}

std::string RandomCluster::Pick(std::initializer_list<const char*> options) {
  return options.begin()[Below(static_cast<int>(options.size()))];
}

std::string RandomCluster::Node(int number) {
  const std::string allocatable =
      fmt::format("cpu: {}, memory: {}, pods: {}, example.com/gpu: {}", Pick({"2", "3910m", "8", "16"}),
                  Pick({"4Gi", "7777777Ki", "30G", "64Gi", "20Ti"}), Pick({"110", "110", "6"}), Pick({"0", "0", "4"}));
  MakeNode node(fmt::format("n{}", number), allocatable);
  if (Chance(92)) node.Zone(Pick({"a", "b", "c"}));
  if (Chance(75)) node.Labels(fmt::format("rack: r{}", Below(9)));
  if (Chance(60)) node.Labels("disk: " + Pick({"ssd", "hdd"}));
  if (Chance(30)) node.Taint(Pick({"spot", "dedicated"}), Pick({"NoSchedule", "PreferNoSchedule"}));
  if (Chance(5)) node.Spec("unschedulable: true");
  if (Chance(40)) node.Status(fmt::format("images: [{{names: ['app:{}'], sizeBytes: 900000000}}]", Below(3)));
  return node;
}

std::string RandomCluster::PodTerm(int app) {
  return fmt::format(
      "{{topologyKey: {}, labelSelector: {{matchExpressions: [{{key: app, operator: {}, values: [a{}]}}]}}{}}}",
      Pick({kHost, kHost, kZone, "rack"}), Chance(90) ? "In" : "NotIn", Chance(60) ? app : Below(kApps),
      Pick({"", "", ", namespaceSelector: {}", ", namespaceSelector: {matchLabels: {team: x}}"}));
}

std::string RandomCluster::Affinity(int app) {
  std::vector<std::string> groups;
  const std::string node_term =
      fmt::format("{{matchExpressions: [{{key: disk, operator: {}, values: [ssd]}}]}}", Pick({"In", "NotIn"}));
  if (Chance(40)) {
    groups.push_back(Chance(50)
                         ? fmt::format("nodeAffinity: {{{}: {{nodeSelectorTerms: [{}]}}}}", kRequired, node_term)
                         : fmt::format("nodeAffinity: {{{}: [{{weight: 7, preference: {}}}]}}", kPreferred, node_term));
  }
  for (const char* group : {"podAffinity", "podAntiAffinity"}) {
    if (Chance(60)) continue;
    groups.push_back(Chance(40) ? fmt::format("{}: {{{}: [{}]}}", group, kRequired, PodTerm(app))
                                : fmt::format("{}: {{{}: [{{weight: {}, podAffinityTerm: {}}}]}}", group, kPreferred,
                                              1 + Below(100), PodTerm(app)));
  }
  return fmt::format("affinity: {{{}}}", Join(groups, ", "));
}

std::string RandomCluster::Spread(int app, const std::string& key) {
  return fmt::format(
      "{{topologyKey: {}, maxSkew: {}, whenUnsatisfiable: {}, labelSelector: {{matchLabels: {{app: a{}}}}}{}}}", key,
      1 + Below(2), Pick({"DoNotSchedule", "ScheduleAnyway"}), app,
      Pick({"", "", ", nodeTaintsPolicy: Honor", ", nodeAffinityPolicy: Ignore"}));
}

RandomCluster::App RandomCluster::MakeApp(int number) {
  App app{.ns = Pick({"default", "other"}),
          .requests = Pick({"", "cpu: 100m", "cpu: 500m, memory: 1Gi", "cpu: 1, memory: 333M",
                            "cpu: 1500m, memory: 3Gi", "cpu: 3, memory: 1Gi", "cpu: 250m, example.com/gpu: 1"}),
          .container = fmt::format("image: 'app:{}'{}", Below(4), Chance(15) ? ", ports: [{hostPort: 80}]" : ""),
          .spec = fmt::format("priority: {}, {}", 100 * Below(3), Affinity(number)),
          .has_claims = Chance(15)};
  if (Chance(40))
    app.spec += fmt::format(", tolerations: [{{key: {}, operator: Exists}}]", Pick({"spot", "dedicated"}));
  if (Chance(40)) {
    app.spec += fmt::format(", topologySpreadConstraints: [{}, {}]", Spread(number, Pick({kZone, "rack"})),
                            Spread(number, kHost));
  }
  return app;
}

std::string RandomCluster::Pod(const std::string& name, const std::string& node) {
  const int number = Below(kApps);
  const App& app = apps_[number];
  MakePod pod(app.ns + "/" + name, app.requests);
  pod.Labels(fmt::format("app: a{}", number)).Container(app.container).Spec(app.spec);
  if (app.has_claims) pod.Claim(fmt::format("c{}", Below(kClaims)));
  if (node.empty()) return Chance(20) ? pod.Status(fmt::format("nominatedNodeName: n{}", Below(12))) : pod;
  if (Chance(5)) pod.Metadata("deletionTimestamp: '2025-01-02T00:00:00Z'");
  return pod.On(node).Status(fmt::format("phase: {}, startTime: '2025-01-01T00:{:02}:{:02}Z'",
                                         Chance(95) ? "Running" : "Failed", Below(60), Below(60)));
}

std::string RandomCluster::OtherObject() {
  const int app = Below(kApps);
  const std::string key = fmt::format("{}/a{}", apps_[app].ns, app);
  switch (Below(8)) {
    case 0: return MakeObject("Namespace", Pick({"default", "other"}), "", "labels: {team: " + Pick({"x", "y"}) + "}");
    case 1: return MakeObject("Service", key, fmt::format("spec: {{selector: {{app: a{}}}}}", app));
    case 2:
      return MakeObject(
          "PodDisruptionBudget", key,
          fmt::format("spec: {{selector: {{matchLabels: {{app: a{}}}}}}}, status: {{disruptionsAllowed: {}}}", app,
                      Below(3)));
    case 3:
      return MakeObject("CSINode", fmt::format("n{}", Below(8)),
                        "spec: {drivers: [{name: disk, allocatable: {count: 1}}]}");
    case 4: {
      const int number = Below(kClaims);
      return MakeObject("PersistentVolumeClaim", fmt::format("{}/c{}", apps_[app].ns, number),
                        Chance(50) ? fmt::format("spec: {{volumeName: {}-{}}}", apps_[app].ns, number)
                                   : "spec: {storageClassName: network}",
                        "annotations: {pv.kubernetes.io/bind-completed: 'yes'}");
    }
    case 5: {
      const int number = Below(kClaims);
      return MakeObject(
          "PersistentVolume", fmt::format("{}-{}", apps_[app].ns, number),
          fmt::format("spec: {{claimRef: {{namespace: {}, name: c{}}}, csi: {{driver: disk, volumeHandle: d{}}}}}",
                      apps_[app].ns, number, Below(3)));
    }
    case 6:
      return MakeObject("VolumeAttachment", fmt::format("t{}", Below(4)),
                        fmt::format("spec: {{attacher: disk, nodeName: n{}, source: {{persistentVolumeName: {}-{}}}}}",
                                    Below(8), apps_[app].ns, Below(kClaims)));
    default:
      return MakeObject(
          "PersistentVolume", fmt::format("v{}", Below(kClaims)),
          fmt::format("spec: {{storageClassName: local, capacity: {{storage: {}Gi}}, nodeAffinity: {{required: "
                      "{{nodeSelectorTerms: [{{matchExpressions: [{{key: rack, operator: In, values: [r{}]}}]}}]}}}}}}",
                      1 + Below(9), Below(9)));
  }
}

std::string RandomCluster::Whole(int nodes, int running, int pending) {
  std::string text =
      MakeObject("StorageClass", "local", "volumeBindingMode: WaitForFirstConsumer") +
      MakeObject("StorageClass", "network", "volumeBindingMode: WaitForFirstConsumer, provisioner: disk");
  for (int i = 0; i < 2 * kClaims; ++i) {
    text += MakeObject("PersistentVolumeClaim", fmt::format("{}/c{}", i % 2 == 0 ? "default" : "other", i / 2),
                       fmt::format("spec: {{storageClassName: {}, resources: {{requests: {{storage: 2Gi}}}}}}",
                                   Pick({"local", "network"})));
    text += OtherObject() + OtherObject();
  }
  for (int i = 0; i < nodes; ++i) text += Node(i);
  for (int i = 0; i < running; ++i) text += Pod(fmt::format("r{}", i), fmt::format("n{}", Below(nodes)));
  for (int i = 0; i < pending; ++i) text += Pod(fmt::format("p{}", i), "");
  return text;
}

}  // namespace stowage::test
