#include "controllers/what_if.h"

#include <algorithm>

#include "base/flat_map.h"
#include "base/text.h"
#include "controllers/daemons.h"
#include "controllers/node_copies.h"
#include "controllers/replacement.h"

namespace stowage {
namespace {

constexpr int64_t kMostAddedNodes = 100'000;

using NodeNames = FlatSet<std::string>;

Result<const Node*> FindNamedNode(const Snapshot& snapshot, std::string_view flag, std::string_view name) {
  std::vector<std::string_view> names;
  for (const Node& node : snapshot.nodes) {
    if (node.meta.name == name) return &node;
    names.emplace_back(node.meta.name);
  }
  if (names.empty()) return Fail("{}: the input has no nodes", flag);
  return Fail("{}: there is no node \"{}\"{}", flag, name, Suggest(name, names));
}

Result<> AddDrained(const Snapshot& snapshot, const std::string& target, NodeNames& drained) {
  const Result<const Node*> named = FindNamedNode(snapshot, "--drain", target);
  if (named) {
    drained.insert(target);
    return {};
  }
  const Result<Selector> selector = Selector::Parse(target);
  if (!selector) return Fail("--drain: {}", selector.error().message);
  bool matched = false;
  for (const Node& node : snapshot.nodes) {
    if (!selector->Matches(node.meta.labels)) continue;
    drained.insert(node.meta.name);
    matched = true;
  }
  if (matched && !selector->SelectsEverything()) return {};
  if (target.find_first_of("=!( ") == std::string::npos) return Fail(named.error());
  return Fail("--drain: no node has labels that match \"{}\"", target);
}

Result<> AddCopies(const WhatIf& what_if, const Schema& schema, Snapshot& snapshot) {
  if (what_if.add_nodes < 1 || what_if.add_nodes > kMostAddedNodes)
    return Fail("--add-nodes: use 1 to {}", kMostAddedNodes);
  if (what_if.like.empty()) return Fail("--add-nodes needs --like NODE, to say which node to copy");
  STOWAGE_ASSIGN(const Node* found, FindNamedNode(snapshot, "--like", what_if.like));
  const Node model = *found;
  NodeNames taken;
  for (const Node& node : snapshot.nodes) taken.insert(node.meta.name);
  STOWAGE_ASSIGN(const std::vector<DaemonModel> daemons, DaemonsLike(what_if.like, snapshot, schema));
  for (int64_t number = 1; number <= what_if.add_nodes; ++number) {
    snapshot.nodes.push_back(
        CopyOfNode(model, [&](const std::string& name) { return !taken.insert(name).second; }, number));
    const Node& added = snapshot.nodes.back();
    for (Object& copy : snapshot.objects.CopiesFor(model, added)) snapshot.objects.Set(std::move(copy));
    for (const DaemonModel& daemon : daemons) {
      if (std::optional<Pod> pod = daemon.PodFor(added)) snapshot.pods.push_back(std::move(*pod));
    }
  }
  return {};
}

// An ephemeral volume goes with its pod, so the replacement is not tied to where it was.
void RenewEphemeralClaims(const Pod& pod, ObjectStore& objects) {
  for (const ClaimTemplate& volume : pod.spec->ephemeral_volumes) {
    const auto* old = objects.Find<PersistentVolumeClaim>(ObjectKey(pod.meta.ns, volume.EphemeralName(pod.meta.name)));
    const auto* storage_class = old ? objects.Find<StorageClass>(old->ClassName()) : nullptr;
    if (!storage_class || !storage_class->waits_for_consumer) continue;
    PersistentVolumeClaim fresh{.meta = {.ns = old->meta.ns, .name = old->meta.name}, .spec = old->spec};
    fresh.spec.volume_name.clear();
    objects.Set(std::move(fresh));
  }
}

std::vector<std::string> Drain(const NodeNames& drained, const Schema& schema, Snapshot& snapshot) {
  std::erase_if(snapshot.nodes, [&](const Node& node) { return drained.contains(node.meta.name); });
  std::erase_if(snapshot.pods, [&](const Pod& pod) {
    if (pod.node_name.empty()) return pod.BelongsToNode() && drained.contains(pod.spec->TargetNode());
    return drained.contains(pod.node_name) && (pod.BelongsToNode() || pod.IsFinished() || pod.meta.terminating);
  });
  std::vector<std::string> unmanaged;
  for (Pod& pod : snapshot.pods) {
    if (!drained.contains(pod.node_name)) continue;
    if (!pod.meta.Controller()) unmanaged.push_back(pod.meta.Key());
    pod = ReplacementFor(pod, schema);
    RenewEphemeralClaims(pod, snapshot.objects);
  }
  return unmanaged;
}

}  // namespace

Result<std::vector<std::string>> ApplyWhatIf(const WhatIf& what_if, const Schema& schema, Snapshot& snapshot) {
  NodeNames drained;
  for (const std::string& target : what_if.drain) STOWAGE_TRY(AddDrained(snapshot, target, drained));
  if (what_if.add_nodes != 0 || !what_if.like.empty()) STOWAGE_TRY(AddCopies(what_if, schema, snapshot));
  return drained.empty() ? std::vector<std::string>() : Drain(drained, schema, snapshot);
}

}  // namespace stowage
