#include "controllers/what_if.h"

#include <algorithm>

#include "base/flat_map.h"
#include "base/text.h"
#include "controllers/daemons.h"
#include "controllers/node_copies.h"
#include "controllers/node_selection.h"
#include "controllers/replacement.h"
#include "controllers/resource_claims.h"
#include "controllers/schedule_caveats.h"

namespace stowage {
namespace {

constexpr int64_t kMostAddedNodes = 100'000;

using NodeNames = FlatSet<std::string>;

std::vector<const Node*> PointersTo(const std::vector<Node>& nodes) {
  std::vector<const Node*> pointers;
  pointers.reserve(nodes.size());
  for (const Node& node : nodes) pointers.push_back(&node);
  return pointers;
}

Result<> AddCopies(const WhatIf::NewNodes& wanted, const Schema& schema, Snapshot& snapshot) {
  if (wanted.count < 1 || wanted.count > kMostAddedNodes) return Fail("--add-nodes: use 1 to {}", kMostAddedNodes);
  if (wanted.like.empty()) return Fail("--add-nodes needs --like NODE, to say which node to copy");
  STOWAGE_ASSIGN(const std::vector<const Node*> found,
                 SelectNodes(PointersTo(snapshot.nodes), "--like", {wanted.like}));
  const Node model = *found[0];
  NodeNames taken;
  for (const Node& node : snapshot.nodes) taken.insert(node.meta.name);
  STOWAGE_ASSIGN(const std::vector<DaemonModel> daemons, DaemonsLike(model.meta.name, snapshot, schema));
  for (int64_t number = 1; number <= wanted.count; ++number) {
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

void RemoveNodes(const NodeNames& drained, Snapshot& snapshot) {
  std::erase_if(snapshot.nodes, [&](const Node& node) { return drained.contains(node.meta.name); });
  std::erase_if(snapshot.pods, [&](const Pod& pod) {
    if (pod.node_name.empty()) return pod.BelongsToNode() && drained.contains(pod.spec->TargetNode());
    return drained.contains(pod.node_name) && (pod.BelongsToNode() || pod.IsFinished() || pod.meta.terminating);
  });
}

std::string JobKeyOf(const Pod& pod) {
  const OwnerReference* owner = pod.meta.Controller();
  return owner && owner->kind == "Job" ? ObjectKey(pod.meta.ns, owner->name) : "";
}

WhatIfResult Drain(const NodeNames& drained, const Schema& schema, Snapshot& snapshot) {
  FlatSet<std::string> claim_users;
  for (const Pod& pod : snapshot.pods) {
    if (!pod.spec->resource_claims.empty() && drained.contains(pod.node_name)) claim_users.insert(pod.meta.Key());
  }
  ReleaseResourceClaims(claim_users, snapshot.objects);
  RemoveNodes(drained, snapshot);
  std::vector<const Pod*> moved;
  FlatMap<std::string, int32_t> evictions;  // By Job. They all count, since a Job that fails ends all its pods.
  for (const Pod& pod : snapshot.pods) {
    if (!drained.contains(pod.node_name)) continue;
    moved.push_back(&pod);
    ++evictions[JobKeyOf(pod)];
  }
  WhatIfResult result{.warnings = CaveatsOfDrain(moved, snapshot.objects)};
  const ReplacementModel model(snapshot.objects, schema);
  std::vector<std::string> guessed;
  std::vector<std::string> unknown;
  for (Pod& pod : snapshot.pods) {
    if (!drained.contains(pod.node_name)) continue;
    const bool is_bare = !pod.meta.Controller();
    auto replacement = is_bare ? model.CopyOf(pod) : model.For(pod, evictions[JobKeyOf(pod)] - 1);
    if (!replacement) {
      result.unreplaced.push_back({pod, replacement.error().reason});
      continue;
    }
    if (replacement->guessed) (is_bare ? result.unmanaged : guessed).push_back(pod.meta.Key());
    if (replacement->unknown_landing) unknown.push_back(pod.meta.Key() + ": " + *replacement->unknown_landing);
    for (Object& object : replacement->objects) snapshot.objects.Set(std::move(object));
    pod = std::move(replacement->pod);
  }
  std::erase_if(snapshot.pods, [&](const Pod& pod) { return drained.contains(pod.node_name); });
  if (!guessed.empty()) {
    result.warnings.push_back(
        fmt::format("the input has no template for {}, such as {}, so each is taken to be replaced by a copy of itself",
                    Counted(guessed.size(), "drained pod"), guessed[0]));
  }
  if (!unknown.empty()) {
    result.warnings.push_back(
        fmt::format("the answer is a guess for {}, such as {}", Counted(unknown.size(), "drained pod"), unknown[0]));
  }
  return result;
}

}  // namespace

Result<WhatIfResult> ApplyWhatIf(const WhatIf& what_if, const Schema& schema, Snapshot& snapshot) {
  STOWAGE_ASSIGN(const std::vector<const Node*> selected,
                 SelectNodes(PointersTo(snapshot.nodes), "--drain", what_if.drain));
  NodeNames drained;
  for (const Node* node : selected) drained.insert(node->meta.name);
  for (const WhatIf::NewNodes& wanted : what_if.add) STOWAGE_TRY(AddCopies(wanted, schema, snapshot));
  return drained.empty() ? WhatIfResult() : Drain(drained, schema, snapshot);
}

}  // namespace stowage
