#include "rehearsed.h"

#include <array>

namespace stowage::test {

MakeWorkload MakeWorkload::Spec(std::string_view fields) const {
  MakeWorkload copy = *this;
  copy.spec_ += fmt::format("{}, ", fields);
  return copy;
}

MakeWorkload MakeWorkload::PodSpec(std::string_view fields) const {
  MakeWorkload copy = *this;
  copy.pod_spec_ = fields;
  return copy;
}

MakeWorkload MakeWorkload::Metadata(std::string_view fields) const {
  MakeWorkload copy = *this;
  copy.metadata_ = fields;
  return copy;
}

MakeWorkload MakeWorkload::Replicas(int count) const {
  MakeWorkload copy = *this;
  copy.count_ = fmt::format("{}: {}, ", kind_ == "Job" ? "parallelism" : "replicas", count);
  return copy;
}

MakeWorkload MakeWorkload::Cpu(std::string_view request) const {
  MakeWorkload copy = *this;
  copy.cpu_ = request;
  return copy;
}

MakeWorkload MakeWorkload::NewImage() const {
  MakeWorkload copy = *this;
  ++copy.version_;
  return copy;
}

MakeWorkload MakeWorkload::Rolling(int surge, int unavailable) const {
  return Spec(fmt::format("{}: {{rollingUpdate: {{maxSurge: {}, maxUnavailable: {}}}}}",
                          kind_ == "Deployment" ? "strategy" : "updateStrategy", surge, unavailable));
}

std::string MakeWorkload::Body(std::string_view labels) const {
  return fmt::format(
      "spec: {{{0}{1}selector: {{matchLabels: {{{2}}}}}, template: {{metadata: {{labels: {{{2}}}}}, spec: "
      "{{containers: "
      "[{{name: main, image: 'app:{3}', resources: {{requests: {{cpu: {4}}}}}}}], {6}{5}}}}}}}",
      count_, spec_, labels, version_, cpu_, pod_spec_, kind_ == "Job" ? "restartPolicy: Never, " : "");
}

std::string MakeWorkload::Text() const { return MakeObject(kind_, name_, Body("app: " + name_), metadata_); }

std::string MakeWorkload::On(const Names& nodes, const std::function<void(size_t, MakePod&)>& change) const {
  const MakeWorkload stored = count_.empty() ? Replicas(static_cast<int>(nodes.size())) : *this;
  std::string text = stored.Metadata("uid: u, " + metadata_).Text();
  const bool is_deployment = kind_ == "Deployment";
  const std::string labels = "app: " + name_ + (is_deployment ? ", pod-template-hash: h" : "");
  if (is_deployment) {
    text +=
        MakeObject("ReplicaSet", name_ + "-h", stored.Body(labels),
                   fmt::format("uid: u, ownerReferences: [{{kind: Deployment, name: {}, controller: true}}]", name_));
  }
  for (size_t i = 0; i < nodes.size(); ++i) {
    MakePod pod(fmt::format("{}-{}", name_, i), "cpu: " + cpu_);
    pod.Labels(labels).OwnedBy(is_deployment ? "ReplicaSet" : kind_, is_deployment ? name_ + "-h" : name_);
    if (!nodes[i].empty()) pod.On(nodes[i]);
    if (!pod_spec_.empty()) pod.Spec(pod_spec_);
    if (change) change(i, pod);
    text += pod;
  }
  return text;
}

std::string Nodes(const std::map<std::string, int>& slots) {
  std::string text;
  for (const auto& [name, count] : slots)
    text += MakeNode(name, fmt::format("cpu: {}, memory: 64Gi", count)).Zone(name.substr(0, 1));
  return text;
}

Rehearsed::Rehearsed(const std::string& text)
    : cluster_(text), baseline_(cluster_.scheduler(), *ParseTime("2025-06-01T00:00:00Z")) {}

CheckResult Rehearsed::Check(const std::string& release) {
  return CheckRelease(baseline_, Unwrap(ReadRelease(OpenMemory(release), "release", DefaultSchema())));
}

DrillResult Rehearsed::Run(Drill::Kind kind, const Names& nodes, size_t surge) {
  Drill drill{.kind = kind, .surge = surge};
  for (const std::string& name : nodes) drill.nodes.push_back(cluster_.NodeNamed(name));
  return RunDrills(baseline_, {drill}).at(0);
}

std::string Outcome(const RolloutVerdict& verdict) {
  constexpr std::array kResults = {"completes", "stalls", "race", "unknown"};
  return fmt::format("{} {}/{}", kResults.at(static_cast<size_t>(verdict.result)), verdict.updated, verdict.replicas);
}

Names Outcomes(const std::vector<Shortfall>& shortfalls) {
  Names outcomes;
  for (const Shortfall& each : shortfalls)
    outcomes.push_back(fmt::format("{} {}/{}", each.name, each.running, each.replicas));
  return outcomes;
}

Names Summaries(const std::vector<Remedy>& remedies) {
  Names summaries;
  for (const Remedy& each : remedies) summaries.push_back(each.summary);
  return summaries;
}

}  // namespace stowage::test
