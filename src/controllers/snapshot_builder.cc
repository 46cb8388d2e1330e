#include "controllers/snapshot_builder.h"

#include <algorithm>
#include <cctype>

#include "base/text.h"
#include "controllers/daemons.h"
#include "controllers/gaps.h"
#include "controllers/manifests.h"
#include "decode/caveats.h"
#include "decode/disabled_fields.h"

namespace stowage {
namespace {

// The gate under which a spec would have kept what it lost. Empty where that changes no request or toleration.
std::string_view GateOfLoss(const PodSpec& whole, const PodSpec& kept) {
  const auto holds_alike = [](const Container& a, const Container& b) { return a.Holds() == b.Holds(); };
  if (whole.pod_requests != kept.pod_requests) return "PodLevelResources";
  if (whole.tolerations->size() != kept.tolerations->size()) return "TaintTolerationComparisonOperators";
  return std::ranges::equal(whole.containers, kept.containers, holds_alike) ? "" : "InPlacePodVerticalScaling";
}

// Positions are filed by hash, to keep no second copy of each name. Names whose hashes collide take the next numbers.
template <class Sequence, class T>
void AppendOrReplace(Sequence& objects, FlatMap<uint64_t, size_t>& positions, T object) {
  for (uint64_t slot = MixHash(HashText(object.meta.ns), HashText(object.meta.name));; ++slot) {
    const auto [entry, is_new] = positions.try_emplace(slot, objects.size());
    if (is_new) return objects.push_back(std::move(object));
    if (T& known = objects[entry->second]; known.meta.name == object.meta.name && known.meta.ns == object.meta.ns) {
      known = std::move(object);
      return;
    }
  }
}

std::optional<std::string_view> MisspeltKind(TypeName type, const Schema& schema) {
  for (const KindInfo* known : schema.kinds()) {
    if (known->api_version == type.api_version && EditDistance(known->kind, type.kind) <= 1) return known->kind;
  }
  return std::nullopt;
}

}  // namespace

Result<const KindInfo*> FindKindOf(Field object, TypeName type, const Schema& schema) {
  if (type.kind.empty() && object.Peek().empty()) return nullptr;
  if (type.kind.empty())
    return Fail("{}: is missing; every object needs one, such as \"kind: Pod\"", object["kind"].Where());
  if (const KindInfo* kind = schema.FindKind(type)) return kind;
  if (const std::optional<std::string_view> meant = MisspeltKind(type, schema))
    return Fail("{}: unknown kind \"{}\"; did you mean \"{}\"?", object["kind"].Where(), type.kind, *meant);
  if (!std::ranges::all_of(type.kind, [](unsigned char c) { return std::isalnum(c); }))
    return Fail("{}: \"{}\" is not a kind; write it in plain letters and digits", object["kind"].Where(), type.kind);
  return nullptr;
}

Result<> SnapshotBuilder::AddPath(const std::string& path, const std::function<void(size_t)>& on_read) {
  return ReadPath(
      path, [&](Field object, TypeName type) { return AddDocument(object, type); }, warnings_, on_read,
      [&](Field metadata) { NoteList(metadata); });
}

Result<> SnapshotBuilder::AddStream(std::unique_ptr<ByteSource> bytes, std::string_view origin) {
  return ReadObjects(std::move(bytes), origin, [&](Field object, TypeName type) { return AddDocument(object, type); },
                     {.on_list = [&](Field metadata) { NoteList(metadata); }});
}

// It only peeks, since nothing that a list says of itself is a fault.
void SnapshotBuilder::NoteList(Field metadata) {
  for (const Field member : metadata.Peek()) {
    for (const Field annotation : member.Peek()) {
      if (member.key() == "annotations" && annotation.key() == kVersionAnnotation && !annotation.IsContainer())
        found_.Offer(KubernetesVersion::ParseReported(annotation.Text()), VersionSource::kSnapshot);
    }
  }
}

Result<Features> SnapshotBuilder::SettleFeatures(const FeatureChoice& choice) {
  for (const Node& node : snapshot_.nodes) found_.Offer(node.kubelet_version, VersionSource::kKubelet);
  STOWAGE_ASSIGN(const Features features, choice.Resolve(found_, warnings_));
  decoder_.SetFeatures(features);
  Interner<PodSpec> specs;  // So that replicas go on sharing one.
  FlatSet<std::string_view> missed_gates;
  for (Pod& pod : snapshot_.pods) {
    std::optional<PodSpec> spec = WithoutDisabledFields(*pod.spec, features);
    if (!spec) continue;
    // Kubelets lag behind the control plane, and no dump tells of its gates. A pod's fields may be the only sign.
    const std::string_view gate = features.version_source == VersionSource::kUser ? "" : GateOfLoss(*pod.spec, *spec);
    if (!gate.empty() && !Contains(Split(choice.gates, ","), fmt::format("{}=false", gate)) &&
        missed_gates.insert(gate).second) {
      warnings_.push_back(
          fmt::format("pod {} uses {}, which is off in Kubernetes {} ({}), so that is ignored; if the cluster has it, "
                      "pass --kubernetes-version or --feature-gates",
                      pod.meta.Key(), gate, features.version.ToString(), Describe(features.version_source)));
    }
    pod.spec = specs.Intern(std::move(*spec));
  }
  DropDisabledFields(snapshot_.objects, features);
  return features;
}

Result<> SnapshotBuilder::AddDocument(Field object, TypeName type) {
  STOWAGE_ASSIGN(const KindInfo* kind, FindKindOf(object, type, schema()));
  if (!kind) {
    if (std::optional<std::string> caveat = CaveatOfUnknownKind(object, type.kind))
      warnings_.push_back(std::move(*caveat));
    return {};
  }
  STOWAGE_ASSIGN(Object decoded, decoder_.Decode(object, *kind));
  Add(std::move(decoded));
  return {};
}

void SnapshotBuilder::Add(Object object) {
  ObjectStore& objects = snapshot_.objects;
  if (auto* pod = object.Edit<Pod>()) return AppendOrReplace(snapshot_.pods, pod_positions_, std::move(*pod));
  if (auto* node = object.Edit<Node>()) return AppendOrReplace(snapshot_.nodes, node_positions_, std::move(*node));
  KeepBinding(objects, object);
  if (const auto* workload = object.As<Workload>()) {
    const auto* earlier = objects.Find<Workload>(workload->StoreKey());
    if (!earlier) workload_keys_.push_back(workload->StoreKey());
    if (std::optional<std::string> caveat = CaveatOfChange(earlier, *workload)) warnings_.push_back(std::move(*caveat));
  }
  objects.Set(std::move(object));
}

Result<> SnapshotBuilder::AdmitPods(const Admission& admission) {
  Interner<PodSpec> specs;  // So that replicas go on sharing one.
  for (Pod& pod : snapshot_.pods) {
    if (!pod.meta.IsManifest()) continue;
    if (admission.MayChange(pod)) {
      if (const Result<> result = admission.Admit(pod); !result)
        return Fail("Pod {}: {}", pod.meta.Key(), result.error().message);
      pod.spec = specs.Intern(pod.spec);
    }
    if (pod.node_name.empty()) AddEphemeralClaims(pod, admission, snapshot_.objects);
  }
  return {};
}

Result<LoadedSnapshot> SnapshotBuilder::Finish() && {
  const Admission admission(snapshot_);
  for (const auto& [key, listed] : snapshot_.objects.All<PersistentVolumeClaim>()) {
    if (!listed.meta.IsManifest()) continue;
    PersistentVolumeClaim claim = listed;
    admission.Admit(claim);
    snapshot_.objects.Set(std::move(claim));
  }
  STOWAGE_TRY(AdmitPods(admission));
  std::vector<const Workload*> manifests;
  for (const std::string& key : workload_keys_) {
    if (const auto* workload = snapshot_.objects.Find<Workload>(key); workload->meta.IsManifest())
      manifests.push_back(workload);
  }
  STOWAGE_TRY(AddMissingReplicas(manifests, admission, snapshot_, warnings_));
  STOWAGE_TRY(AddDaemonsToNodeManifests(snapshot_, schema()));
  BindImmediateClaims(snapshot_.objects);
  ComputeBudgetStatuses(snapshot_);

  for (std::string& warning : decoder_.TakeWarnings()) warnings_.push_back(std::move(warning));
  FindGaps(snapshot_, warnings_);
  return LoadedSnapshot{std::move(snapshot_), std::move(warnings_)};
}

}  // namespace stowage
