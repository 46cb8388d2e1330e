#include "support/test_cluster.h"

#include <algorithm>

#include "schedule/batch.h"
#include "schedule/pod_lookup.h"

namespace stowage::test {

Result<LoadedSnapshot> Load(std::string_view text, const Schema& schema) {
  SnapshotBuilder builder(schema);
  STOWAGE_TRY(builder.AddStream(OpenMemory(text), "input"));
  return std::move(builder).Finish();
}

std::vector<Object> DecodeAll(std::string_view text, const Schema& schema) {
  ObjectDecoder decoder(schema);
  std::vector<Object> objects;
  Unwrap(ReadObjects(OpenMemory(text), "input", [&](Field object, TypeName type) {
    objects.push_back(Unwrap(decoder.Decode(object, *decoder.schema().FindKind(type))));
    return Result<>();
  }));
  return objects;
}

Result<SchedulerConfig> ConfigOf(std::string_view body) {
  const std::string text =
      fmt::format("apiVersion: kubescheduler.config.k8s.io/v1\nkind: KubeSchedulerConfiguration\n{}", body);
  return ReadSchedulerConfig(OpenMemory(text), "config");
}

std::string WithArgs(std::string_view plugin, std::string_view args) {
  return fmt::format("profiles: [{{pluginConfig: [{{name: {}, args: {{{}}}}}]}}]", plugin, args);
}

TestCluster::TestCluster(const std::string& manifests, std::string_view config, const EngineOptions& options)
    : engine_(Unwrap(Engine::Make(Unwrap(Load(manifests, SchemaOf(options.registry, options.features))).snapshot,
                                  Unwrap(ConfigOf(config)), options))) {}

PodId TestCluster::PodNamed(std::string_view name) { return Unwrap(LookUpPod(cluster(), name)); }

NodeId TestCluster::NodeNamed(std::string_view name) { return cluster().nodes().Find(name).value(); }

std::string TestCluster::NameOf(PodId pod) {
  const ObjectMeta& meta = cluster().pod(pod).meta;
  return meta.ns == "default" ? meta.name : meta.Key();
}

Names TestCluster::NamesOf(const NodeMask& nodes) {
  Names names;
  for (const NodeId node : nodes) names.push_back(cluster().nodes().NameOf(node));
  return names;
}

Names TestCluster::NamesOf(const std::vector<PodId>& pods) {
  Names names(pods.size());
  std::ranges::transform(pods, names.begin(), [&](PodId pod) { return NameOf(pod); });
  std::ranges::sort(names);
  return names;
}

Names TestCluster::Feasible(std::string_view pod) {
  NodeMask nodes = cluster().nodes().all();
  scheduler().FindNodesThatFit(PodNamed(pod), nodes);
  EXPECT_EQ(NamesOf(nodes), NamesOf(scheduler().Diagnose(PodNamed(pod)).feasible))
      << "deciding and explaining disagree";
  return NamesOf(nodes);
}

std::string TestCluster::Message(std::string_view pod) { return scheduler().Diagnose(PodNamed(pod)).Message(); }

std::map<std::string, int> TestCluster::Scores(std::string_view pod, std::string_view plugin) {
  const PodId id = PodNamed(pod);
  const NodeMask feasible = scheduler().Diagnose(id).feasible;
  std::map<std::string, int> scores;
  for (const ScoreTable::Row& row :
       scheduler().ProfileOf(id).framework->ScoreByPlugin(cluster().ClassOf(id), feasible).rows) {
    if (row.plugin != plugin) continue;
    for (const NodeId node : feasible) scores[cluster().nodes().NameOf(node)] = row.points[node];
  }
  return scores;
}

std::map<std::string, std::string> TestCluster::Schedule() {
  std::map<std::string, std::string> nodes;
  for (const Placement& each : SchedulePending(scheduler()).placements)
    nodes[NameOf(each.pod)] = cluster().nodes().NameOf(each.node);
  return nodes;
}

}  // namespace stowage::test
