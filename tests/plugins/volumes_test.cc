#include "plugins/volumes/volume_allocation.h"
#include "support/test_cluster.h"

namespace stowage::test {
namespace {

using testing::HasSubstr;

std::string StorageNodes() {
  return MakeNode("a").Zone("a") + MakeNode("b").Zone("b") +
         MakeObject("StorageClass", "local", "volumeBindingMode: WaitForFirstConsumer") +
         MakeObject("StorageClass", "csi", "volumeBindingMode: WaitForFirstConsumer, provisioner: disk");
}

std::string LocalVolume(std::string_view name, std::string_view node, std::string_view size = "10Gi",
                        std::string_view more = "") {
  return MakeObject(
      "PersistentVolume", name,
      fmt::format("spec: {{storageClassName: local, accessModes: [ReadWriteOnce], capacity: {{storage: {}}}, "
                  "nodeAffinity: {{required: "
                  "{{nodeSelectorTerms: [{{matchExpressions: [{{key: {}, operator: In, values: [{}]}}]}}]}}}}, {}}}",
                  size, kHostnameLabel, node, more));
}

std::string ClaimOf(std::string_view name, std::string_view storage_class, std::string_view more = "",
                    std::string_view metadata = "") {
  return MakeObject(
      "PersistentVolumeClaim", name,
      fmt::format("spec: {{storageClassName: {}, resources: {{requests: {{storage: 5Gi}}}}, {}}}", storage_class, more),
      metadata);
}

std::string BoundClaim(std::string_view name, std::string_view volume, std::string_view more = "") {
  return ClaimOf(name, "local", fmt::format("volumeName: {}, {}", volume, more),
                 "uid: u, annotations: {pv.kubernetes.io/bind-completed: 'yes'}");
}

TEST(Volumes, AnEphemeralClaimMustBelongToItsPod) {
  const auto feasible = [](std::string_view pod_uid, std::string_view owners) {
    TestCluster cluster(StorageNodes() +
                        ClaimOf("p-scratch", "csi", "", fmt::format("uid: c, ownerReferences: [{}]", owners)) +
                        MakePod("p")
                            .Metadata(fmt::format("uid: '{}'", pod_uid))
                            .Spec("volumes: [{name: scratch, ephemeral: {volumeClaimTemplate: {spec: {}}}}]"));
    return cluster.Feasible("p").empty() ? cluster.Message("p") : "fits";
  };
  constexpr std::string_view kOwner = "{kind: Pod, name: p, uid: first, controller: true}";
  constexpr std::string_view kRefusal = "PVC default/p-scratch was not created for pod default/p (pod is not owner)";
  EXPECT_EQ(feasible("first", kOwner), "fits");
  EXPECT_THAT(feasible("second", kOwner), HasSubstr(kRefusal));
  EXPECT_THAT(feasible("first", ""), HasSubstr(kRefusal));
  EXPECT_EQ(feasible("", kOwner), "fits");
}

TEST(Volumes, DecideWhichNodesAClaimAllows) {
  const auto capacity = [](std::string_view size) {
    return MakeObject("CSIDriver", "disk", "spec: {storageCapacity: true}") +
           MakeObject("CSIStorageCapacity", "c",
                      fmt::format("storageClassName: csi, capacity: {}, nodeTopology: {{matchLabels: {{{}: b}}}}", size,
                                  kZoneLabel));
  };
  const struct {
    const char* name;
    std::string objects;
    Names feasible;
  } cases[] = {
      {"bound", LocalVolume("v", "b") + BoundClaim("c", "v"), {"b"}},
      {"zone label",
       MakeObject("PersistentVolume", "v", "", "labels: {failure-domain.beta.kubernetes.io/zone: a__c}") +
           BoundClaim("c", "v"),
       {"a"}},
      {"a free volume", LocalVolume("v", "a") + LocalVolume("small", "b", "1Gi") + ClaimOf("c", "local"), {"a"}},
      {"wrong access mode", LocalVolume("v", "a") + ClaimOf("c", "local", "accessModes: [ReadWriteMany]"), {}},
      {"reserved for it",
       LocalVolume("v", "a") + LocalVolume("w", "b", "10Gi", "claimRef: {namespace: default, name: c}") +
           ClaimOf("c", "local"),
       {"b"}},
      {"reserved for another",
       LocalVolume("w", "b", "10Gi", "claimRef: {namespace: default, name: d}") + ClaimOf("c", "local"),
       {}},
      {"provisioned", ClaimOf("c", "csi"), {"a", "b"}},
      {"provisioning has begun",
       ClaimOf("c", "csi", "", "annotations: {volume.kubernetes.io/selected-node: b}"),
       {"b"}},
      {"allowed topologies",
       MakeObject("StorageClass", "zonal",
                  fmt::format("volumeBindingMode: WaitForFirstConsumer, provisioner: disk, allowedTopologies: "
                              "[{{matchLabelExpressions: [{{key: {}, values: [a]}}]}}]",
                              kZoneLabel)) +
           ClaimOf("c", "zonal"),
       {"a"}},
      {"enough capacity", capacity("5Gi") + ClaimOf("c", "csi"), {"b"}},
      {"too little capacity", capacity("4Gi") + ClaimOf("c", "csi"), {}},
      {"a new immediate claim is provisioned",
       MakeObject("StorageClass", "now", "provisioner: disk") + ClaimOf("c", "now"),
       {"a", "b"}},
  };
  for (const auto& c : cases)
    EXPECT_EQ(TestCluster(StorageNodes() + c.objects + MakePod("p").Claim("c")).Feasible("p"), c.feasible) << c.name;
}

TEST(Volumes, SomeFaultsRuleOutEveryNode) {
  const std::pair<std::string, const char*> cases[] = {
      {"", "persistentvolumeclaim \"c\" not found."},
      {ClaimOf("c", "unknown", "", "uid: u"), "pod has unbound immediate PersistentVolumeClaims."},
      {ClaimOf("c", "csi", "", "deletionTimestamp: 2025-01-01"), "persistentvolumeclaim \"c\" is being deleted."},
      {BoundClaim("c", "gone"), "persistentvolume \"gone\" not found."},
      {LocalVolume("v", "a") + BoundClaim("c", "v", "accessModes: [ReadWriteOncePod]") +
           MakePod("holder").Claim("c").On("a"),
       "ReadWriteOncePod"},
  };
  for (const auto& [objects, message] : cases) {
    EXPECT_THAT(TestCluster(StorageNodes() + objects + MakePod("p").Claim("c")).Message("p"), HasSubstr(message));
  }
}

TEST(Volumes, APromisedVolumeIsNotPromisedAgainUntilTheTrialEnds) {
  TestCluster cluster(StorageNodes() + LocalVolume("big", "a", "99Gi", "volumeMode: Block") + LocalVolume("v", "a") +
                      ClaimOf("c", "local") + ClaimOf("d", "local") + MakePod("p").Claim("c") +
                      MakePod("twin").Claim("c") + MakePod("q").Claim("d"));
  {
    Trial trial(cluster.cluster());
    cluster.scheduler().Place(trial, cluster.PodNamed("p"), cluster.NodeNamed("a"));
    EXPECT_EQ(
        PartOf<VolumeAllocation>(cluster.cluster().AllocationOf(cluster.PodNamed("p")))->volumes.at(0).volume_name,
        "v");
    EXPECT_EQ(cluster.Feasible("q"), Names{});
    EXPECT_EQ(cluster.Feasible("twin"), Names{"a"});
  }
  EXPECT_EQ(cluster.Feasible("q"), Names{"a"});
}

TEST(Volumes, TwoClaimsOfOnePodNeedTwoVolumesOnOneNode) {
  const std::string ephemeral = "ephemeral: {volumeClaimTemplate: {spec: {storageClassName: local}}}";
  TestCluster cluster(StorageNodes() + LocalVolume("a1", "a") + LocalVolume("b1", "b") + LocalVolume("b2", "b") +
                      MakePod("p").Spec(fmt::format("volumes: [{{name: x, {0}}}, {{name: z, {0}}}]", ephemeral)));
  EXPECT_EQ(cluster.Feasible("p"), Names{"b"});
}

TEST(Volumes, ADriversLimitCountsASharedVolumeOnce) {
  TestCluster cluster(StorageNodes() +
                      MakeObject("CSINode", "a", "spec: {drivers: [{name: disk, allocatable: {count: 1}}]}") +
                      MakeObject("PersistentVolume", "v", "spec: {csi: {driver: disk, volumeHandle: h}}") +
                      BoundClaim("held", "v") + ClaimOf("new", "csi") + MakePod("holder").Claim("held").On("a") +
                      MakePod("sharer").Claim("held") + MakePod("p").Claim("new"));
  EXPECT_EQ(cluster.Feasible("sharer"), (Names{"a", "b"}));
  EXPECT_EQ(cluster.Feasible("p"), Names{"b"});
}

TEST(Volumes, ADiskIsSharedOnlyReadOnly) {
  const auto mounting = [](const char* name, bool read_only) {
    return MakePod(name).Spec(
        fmt::format("volumes: [{{name: d, gcePersistentDisk: {{pdName: d, readOnly: {}}}}}]", read_only));
  };
  TestCluster cluster(StorageNodes() + mounting("holder", true).On("a") + mounting("reader", true) +
                      mounting("writer", false));
  EXPECT_EQ(cluster.Feasible("reader"), (Names{"a", "b"}));
  EXPECT_EQ(cluster.Feasible("writer"), Names{"b"});
}

}  // namespace
}  // namespace stowage::test
