#include <gmock/gmock.h>

#include "model/feature_choice.h"

namespace stowage {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Result<Features> FeaturesOf(std::string_view version, std::string gates = "") {
  std::vector<std::string> warnings;
  return FeatureChoice::Parse(version, std::move(gates)).and_then([&](const FeatureChoice& choice) {
    return choice.Resolve({}, warnings);
  });
}

TEST(Versions, AreReadAsProvidersSpellThem) {
  const std::pair<std::string_view, std::string_view> cases[] = {{"1.33", "1.33"},
                                                                 {"v1.32.3-eks-1a2b", "1.32.3"},
                                                                 {"v1.31.4+k3s1", "1.31.4"},
                                                                 {"1.35.0-gke.100", "1.35.0"},
                                                                 {"1.34+", "1.34"},
                                                                 {"", "none"},
                                                                 {"1", "none"},
                                                                 {"latest", "none"},
                                                                 {"1.x", "none"},
                                                                 {"1.2.3.4", "none"},
                                                                 {"v0.0.0-master", "none"},
                                                                 {"1.99999999999", "none"}};
  for (const auto& [text, expected] : cases) {
    const std::optional<KubernetesVersion> version = KubernetesVersion::ParseReported(text);
    EXPECT_EQ(version ? version->ToString() : "none", expected) << text;
  }
}

TEST(Versions, TheBestSourceWinsAndThenTheNewest) {
  FoundVersion found;
  const auto offer = [&](std::string_view text, VersionSource source) {
    found.Offer(KubernetesVersion::ParseReported(text), source);
    return found.version.ToString();
  };
  EXPECT_EQ(offer("", VersionSource::kServer), "1.34");
  EXPECT_EQ(offer("1.32.1", VersionSource::kKubelet), "1.32.1");
  EXPECT_EQ(offer("1.31.9", VersionSource::kKubelet), "1.32.1");
  EXPECT_EQ(offer("1.31.4", VersionSource::kServer), "1.31.4");
  EXPECT_EQ(offer("1.36.0", VersionSource::kKubelet), "1.31.4");
}

TEST(Versions, OneThatIsOutOfRangeIsTakenAsTheNearest) {
  for (const auto& [given, nearest] : {std::pair("1.28.3", "1.31"), {"1.38", "1.37"}, {"2.0", "1.37"}}) {
    std::vector<std::string> warnings;
    EXPECT_EQ(FeatureChoice::Parse(given, "")->Resolve({}, warnings)->version.ToString(), nearest);
    EXPECT_THAT(warnings, ElementsAre(HasSubstr("is taken as")));
  }
}

TEST(Gates, AreOnFromTheirVersions) {
  const struct {
    bool Features::* feature;
    std::string_view off, on;
  } cases[] = {
      {&Features::in_place_pod_vertical_scaling, "1.32", "1.33"},
      {&Features::pod_level_resources, "1.33", "1.34"},
      {&Features::volume_attributes_class, "1.33", "1.34"},
      {&Features::dra_extended_resource, "1.35", "1.36"},
      {&Features::hides_untolerated_taints, "1.34.1", "1.34.2"},
      {&Features::nominated_node_name_for_expectation, "1.34", "1.35"},
      {&Features::in_place_pod_level_resources_vertical_scaling, "1.35", "1.36"},
      {&Features::node_declared_features, "1.35", "1.36"},
      {&Features::storage_capacity_scoring, "1.36", "1.37"},
      {&Features::volume_limit_scaling, "1.36", "1.37"},
  };
  for (const auto& c : cases) {
    EXPECT_FALSE(FeaturesOf(c.off).value().*c.feature) << c.off;
    EXPECT_TRUE(FeaturesOf(c.on).value().*c.feature) << c.on;
  }
}

TEST(Gates, AreRefusedWhereKubeSchedulerWouldStop) {
  const struct {
    std::string_view version, gates, error;
  } cases[] = {
      {"1.34", "InPlacePodVerticalScaling=false", "none"},
      {"1.35", "InPlacePodVerticalScaling=false", "locked to true"},
      {"1.35", "InPlacePodVerticalScaling=true", "none"},
      {"1.33", "SidecarContainers=false", "locked"},
      {"1.35", "DynamicResourceAllocation=false", "locked"},
      {"1.36", "VolumeAttributesClass=false", "locked"},
      {"1.31", "PodLevelResources=true", "came in 1.32"},
      {"1.34", "PodLevelResource=true", "did you mean \"PodLevelResources\""},
      {"1.34", "PodLevelResources", "sets no value"},
      {"1.34", "kube:RotateKubeletServerCertificate=true, AllAlpha=false,SchedulerQueueingHints=True", "none"},
  };
  for (const auto& c : cases) {
    const Result<Features> features = FeaturesOf(c.version, std::string(c.gates));
    EXPECT_THAT(features ? "none" : features.error().message, HasSubstr(c.error)) << c.gates;
  }
}

TEST(Gates, TurningOffOneThatIsNotModelledBringsAWarning) {
  const auto warnings_of = [](std::string_view version, std::string gates) {
    std::vector<std::string> warnings;
    EXPECT_TRUE(FeatureChoice::Parse(version, std::move(gates))->Resolve({}, warnings).has_value());
    return warnings;
  };
  const std::pair<std::string_view, std::string> cases[] = {{"1.34", "DynamicResourceAllocation"},
                                                            {"1.34", "DRAAdminAccess"},
                                                            {"1.34", "DRAPrioritizedList"},
                                                            {"1.34", "DRASchedulerFilterTimeout"},
                                                            {"1.36", "DRAPartitionableDevices"},
                                                            {"1.36", "DRADeviceTaints"},
                                                            {"1.36", "DRAConsumableCapacity"},
                                                            {"1.36", "DRAExtendedResource"},
                                                            {"1.37", "DRADeviceTaintRules"},
                                                            {"1.36", "GenericWorkload"},
                                                            {"1.36", "GangScheduling"},
                                                            {"1.36", "TopologyAwareWorkloadScheduling"},
                                                            {"1.37", "CompositePodGroup"}};
  for (const auto& [version, gate] : cases) {
    EXPECT_THAT(warnings_of(version, gate + "=false"), ElementsAre(HasSubstr(gate + " is not modelled")));
    EXPECT_THAT(warnings_of(version, gate + "=true"), ElementsAre());
  }
  EXPECT_THAT(warnings_of("1.34", "AllBeta=false"), ElementsAre(HasSubstr("DRAPrioritizedList")));
  EXPECT_THAT(warnings_of("1.34", "AllAlpha=false,PodLevelResources=false"), ElementsAre());
}

TEST(Gates, ANamedOneWinsOverItsGroup) {
  EXPECT_TRUE(FeaturesOf("1.34", "AllAlpha=true")->storage_capacity_scoring);
  EXPECT_FALSE(FeaturesOf("1.34", "AllAlpha=true,StorageCapacityScoring=false")->storage_capacity_scoring);
}

TEST(Gates, EmulationBringsBackOlderDefaultsAndLocksButNotOlderCode) {
  const FeatureChoice choice{KubernetesVersion::Parse("1.34"), KubernetesVersion::Parse("1.32"),
                             "SidecarContainers=false"};
  std::vector<std::string> warnings;
  const Features features = choice.Resolve({}, warnings).value();
  EXPECT_FALSE(features.pod_level_resources || features.sidecar_containers);
  EXPECT_TRUE(features.sidecars_hold_host_ports);
  EXPECT_EQ(features.version.ToString(), "1.34");
}

}  // namespace
}  // namespace stowage
