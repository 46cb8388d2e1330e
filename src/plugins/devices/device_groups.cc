#include "plugins/devices/device_groups.h"

#include <algorithm>
#include <cmath>

#include "plugins/devices/gpus/gpu_allocation.h"
#include "plugins/devices/gpus/gpu_annotation.h"
#include "plugins/devices/gpus/gpu_request.h"
#include "plugins/devices/gpus/node_devices.h"
#include "plugins/devices/groups/shortfall.h"

namespace stowage {
namespace {

constexpr std::string_view kNoMatchingGroups = "node(s) didn't have the requested device groups";

// A count alone is left to NodeResourcesFit on a node whose groups hold no GPUs.
bool LeavesToCount(const GroupRequest& request, const NodeGroups& groups) {
  return !request.needs_groups && !groups.malformed && (!groups.layout || !groups.layout->lists_cards);
}

std::vector<int32_t> GpusHeld(const GroupAllocation& chosen, const GroupLayout& layout) {
  std::vector<int32_t> held;
  for (size_t i = 0; i < layout.gpus.size(); ++i) {
    const size_t gpu = layout.tree.leaves[layout.gpus[i].leaf].group;
    const auto is_held = [&](const GroupTree::Leaf& leaf) { return chosen.use[layout.tree.IndexOf(leaf)].by_pod != 0; };
    if (std::ranges::any_of(layout.tree.OwnLeaves(gpu), is_held)) held.push_back(static_cast<int32_t>(i));
  }
  return held;
}

}  // namespace

PluginInputs DeviceGroups::Inputs() {
  return {.annotations = {{.key = kDeviceInfoAnnotation, .strip_allocation = WithoutDeviceAllocation}}};
}

DeviceGroups::DeviceGroups(const PluginContext& context)
    : cluster_(context.cluster),
      reader_(context.cluster, warnings_),
      cursor_(context.cluster),
      verdicts_(context.cluster),
      warned_(context.cluster) {}

GroupReader::Allocator DeviceGroups::AllocatorFor(const PodClass& pod) {
  const bool has_annotation = !pod.annotations.empty() && pod.annotations.Has(kDeviceInfoAnnotation);
  if (!has_annotation && !GpuRequestOf(pod.resources, cluster_.resources())) return nullptr;
  const NodeTable& nodes = cluster_.nodes();
  annotated_.Grow(nodes.capacity());
  if (std::exchange(annotated_at_, nodes.revision()) != nodes.revision())
    cursor_.CatchUp(
        [&](NodeId node) { annotated_.Set(node, nodes[node].meta.annotations.Has(kDeviceInfoAnnotation)); });
  if (!has_annotation && annotated_.None()) return nullptr;
  GroupReader::Allocator allocator = reader_.AllocatorFor(pod);
  return allocator && (*allocator)->request().empty() ? nullptr : allocator;
}

// Finding a class's pods is a pass over all pods, so it is done again only when the class has grown or shrunk.
void DeviceGroups::WarnOfPods(const PodClass& pod, std::string_view fault) {
  warned_.Get(pod.serial, pod.members, [&] {
    for (const PodId id : cluster_.AllPods()) {
      if (&cluster_.ClassOf(id) != &pod || !cluster_.IsPending(id)) continue;
      warnings_.Add(fmt::format("Pod {}: {}", cluster_.pod(id).meta.Key(), fault));
    }
    return true;
  });
}

std::optional<std::string> DeviceGroups::PreEnqueue(const PodClass& pod) {
  if (pod.annotations.empty()) return std::nullopt;
  const GroupReader::Allocator allocator = AllocatorFor(pod);
  if (allocator) return std::nullopt;
  WarnOfPods(pod, allocator.error().message + "; the pod is set aside");
  return allocator.error().message;
}

DeviceGroups::Verdict DeviceGroups::Judge(const PodClass& pod, GroupAllocator& allocator, NodeId node) {
  const NodeGroups& groups = reader_.GroupsOn(node);
  if (LeavesToCount(allocator.request(), groups)) return {};
  if (!groups.layout) return {.fit = GroupFit::kDoesNotFit};
  const auto search = [&] {
    const GroupAllocation chosen = allocator.Allocate(*groups.layout, groups.used);
    return Verdict{chosen.fit, chosen.score};
  };
  // A pod that names its devices tells apart nodes that are otherwise alike.
  return allocator.request().is_allocated ? search() : verdicts_.Get({pod.serial, groups.state}, 0, search);
}

Reason DeviceGroups::WhyNot(GroupAllocator& allocator, NodeId node, GroupFit fit) {
  if (fit == GroupFit::kPastBound) return {"node(s) took too long a search for the requested device groups"};
  const NodeGroups& groups = reader_.GroupsOn(node);
  if (groups.malformed) return {"node(s) had a malformed device annotation"};
  if (allocator.Allocate(*groups.layout, groups.layout->used_by_others).fit == GroupFit::kDoesNotFit) {
    return {kNoMatchingGroups};
  }
  return {"node(s) didn't have free devices in the requested groups", ResolvableBy::kPodRemoval};
}

void DeviceGroups::Filter(const PodClass& pod, FeasibleNodes& feasible) {
  const GroupReader::Allocator found = AllocatorFor(pod);
  if (!found) return feasible.RejectAll({"node(s) can't read the pod's malformed device annotation"});
  if (!*found) return;
  GroupAllocator& allocator = **found;
  if (allocator.request().needs_groups) feasible.Restrict(annotated_, {kNoMatchingGroups});
  for (const NodeId node : feasible.nodes() & annotated_) {
    const GroupFit fit = Judge(pod, allocator, node).fit;
    if (fit == GroupFit::kFits) continue;
    if (fit == GroupFit::kPastBound) {
      WarnOfPods(pod, fmt::format("the search for its device groups passed its bound of {} steps on some nodes, which "
                                  "are taken not to fit; ask for fewer different amounts",
                                  kMostSearchSteps));
    }
    feasible.Reject(node, feasible.records_reasons() ? WhyNot(allocator, node, fit) : Reason{});
  }
}

PlacementScope DeviceGroups::PlacementScopeOf(const PodClass& pod) {
  return AllocatorFor(pod).value_or(nullptr) ? PlacementScope::kOwnNode : PlacementScope::kNone;
}

std::string DeviceGroups::ExplainRejection(const PodClass& pod, NodeId node) {
  const GroupReader::Allocator allocator = AllocatorFor(pod);
  if (!allocator) return allocator.error().message;
  if (Judge(pod, **allocator, node).fit == GroupFit::kPastBound) {
    return fmt::format("the search for its device groups passed its bound of {} steps", kMostSearchSteps);
  }
  const NodeGroups& groups = reader_.GroupsOn(node);
  if (groups.layout) return GroupShortfall((*allocator)->request(), *groups.layout, groups.used);
  return fmt::format("has {} {} annotation", groups.malformed ? "a malformed" : "no", kDeviceInfoAnnotation);
}

void DeviceGroups::Score(const PodClass& pod, const NodeMask& nodes, NodeScores& scores) {
  const std::shared_ptr<GroupAllocator> allocator = AllocatorFor(pod).value_or(nullptr);
  if (!allocator) return;
  const NodeMask scored = nodes & annotated_;
  double best = 0;
  for (const NodeId node : scored) best = std::max(best, Judge(pod, *allocator, node).score);
  if (best == 0) return;
  for (const NodeId node : scored) {
    scores.Add(node, static_cast<int32_t>(std::lround(kMaxScore * Judge(pod, *allocator, node).score / best)));
  }
}

void DeviceGroups::Reserve(const PodClass& pod, NodeId node, Allocation& allocation) {
  const std::shared_ptr<GroupAllocator> allocator = AllocatorFor(pod).value_or(nullptr);
  if (!allocator) return;
  const NodeGroups& groups = reader_.GroupsOn(node);
  if (!groups.layout || LeavesToCount(allocator->request(), groups)) return;
  const GroupAllocation chosen = allocator->Allocate(*groups.layout, groups.used);
  if (chosen.fit != GroupFit::kFits) return;
  // Where Koordinator numbers the node's cards too, its numbers stand.
  if (std::ranges::count(allocation.annotations, kDeviceAllocatedAnnotation, &Label::key) == 0) {
    if (std::vector<int32_t> held = GpusHeld(chosen, *groups.layout); !held.empty())
      allocation.Set(GpuAllocation(std::move(held)));
  }
  const PodDeviceInfo info = allocator->Describe(chosen, *groups.layout, cluster_.nodes().NameOf(node));
  allocation.annotations.push_back({std::string(kDeviceInfoAnnotation), WritePodDeviceInfo(info)});
}

}  // namespace stowage
