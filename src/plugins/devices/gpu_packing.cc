#include "plugins/devices/gpu_packing.h"

#include <limits>

namespace stowage {
namespace {

// A node that costs this many percent of a GPU more than the best one gets half the score.
constexpr double kHalvingCost = 20;
// Enough to lose one point, and so to settle a tie.
constexpr double kTieBreakingCost = 0.25;

// Rounds up, so that nearly equal nodes tie and fill in order.
int32_t PointsForExtraCost(double extra) {
  return kMaxScore - static_cast<int32_t>(kMaxScore * extra / (extra + kHalvingCost));
}

}  // namespace

GpuPacking::GpuPacking(const PluginContext& context)
    : cluster_(context.cluster), gpus_(cluster_.index<GpuIndex>()), cursor_(context.cluster) {}

void GpuPacking::Evaluate(NodeId node) {
  const std::vector<Gpu>& gpus = gpus_.On(node).gpus;
  const GpuRoom& room = gpus_.RoomOn(node);
  FreeGpuResources free{.usable = model_.Usable(gpus), .free_gpus = room.free_gpus};
  for (size_t i = 0; i < free.host_resources.size(); ++i) {
    free.host_resources[i] = static_cast<double>(cluster_.resources()[GpuMix::kHostResources[i]].Free(node));
  }
  values_[node] = {free, FreeShareSet(gpus), model_.Value(free), room.free_gpus == room.healthy_gpus};
}

void GpuPacking::LearnMix() {
  IdVector<NodeId, int32_t> counts(cluster_.nodes().capacity());
  most_gpus_ = 0;
  for (const NodeId node : cluster_.nodes().all()) {
    counts[node] = static_cast<int32_t>(gpus_.On(node).gpus.size());
    most_gpus_ = std::max(most_gpus_, counts[node]);
  }
  const GpuMix mix = GpuMix::Of(cluster_, most_gpus_);
  model_.Learn(mix, most_gpus_);
  scarcities_ = Scarcities(mix, counts);
  for (const NodeId node : cluster_.nodes().all()) Evaluate(node);

  // Spreads the work of counting over enough decisions that each pays the same, whatever the size of the cluster.
  constexpr size_t kVisitsPerCall = 64;
  calls_until_recount_ = mix.effort / kVisitsPerCall;
  learnt_epoch_ = cluster_.nodes().epoch();
}

void GpuPacking::CatchUp() {
  // A few new nodes hardly shift the demand for a large cluster's GPUs, and count as average until the mix is next
  // learnt.
  constexpr uint64_t kNodesPerChange = 64;
  const NodeTable& nodes = cluster_.nodes();
  gpus_.CatchUp();
  values_.resize(nodes.capacity());
  scarcities_.resize(nodes.capacity(), 1);
  bool outdated = calls_until_recount_-- == 0 || nodes.epoch() - learnt_epoch_ > nodes.size() / kNodesPerChange;
  cursor_.CatchUp([&](NodeId node) {
    if (nodes.changes().RevisionOf(node) > learnt_epoch_) scarcities_[node] = 1;
    outdated = outdated || std::ssize(gpus_.On(node).gpus) > most_gpus_;
    if (!outdated) Evaluate(node);
  });
  if (outdated) LearnMix();
}

double GpuPacking::CostOn(NodeId node, GpuRequest request, const FreeGpuResources& taken) const {
  const NodeValue& now = values_[node];
  if (now.free.usable == 0) return 0;
  FreeGpuResources left = now.free;
  for (size_t i = 0; i < left.host_resources.size(); ++i) left.host_resources[i] -= taken.host_resources[i];
  if (request && request.IsShare()) {
    const FragmentationModel::FreeShare free_share = model_.BestFreeShare(now.free_shares, request.PerGpu());
    left.usable -= free_share.loss;
    left.free_gpus -= free_share.size == kWholeGpu ? 1 : 0;
  } else {
    left.usable -= taken.usable;
    left.free_gpus = std::max(0, left.free_gpus - taken.free_gpus);
  }
  // Other things being equal, leave GPU nodes to GPU pods, and unused nodes unused.
  const bool intrudes = !request || now.untouched;
  return scarcities_[node] * (now.value - model_.Value(left)) + (intrudes ? kTieBreakingCost : 0);
}

void GpuPacking::Score(const PodClass& pod, const NodeMask& nodes, NodeScores& scores) {
  CatchUp();
  const GpuRequest request = GpuRequestOf(pod.resources, cluster_.resources());
  FreeGpuResources taken{.usable = static_cast<double>(request.percent),
                         .free_gpus = static_cast<int32_t>(std::min<int64_t>(request.Gpus(), most_gpus_))};
  for (size_t i = 0; i < taken.host_resources.size(); ++i) {
    taken.host_resources[i] = static_cast<double>(pod.resources.Of(GpuMix::kHostResources[i]).requested);
  }
  costs_.resize(nodes.capacity());
  double least = std::numeric_limits<double>::infinity();
  for (const NodeId node : nodes) least = std::min(least, costs_[node] = CostOn(node, request, taken));
  for (const NodeId node : nodes) scores.Add(node, PointsForExtraCost(costs_[node] - least));
}

void GpuPacking::Reserve(const PodClass& pod, NodeId node, Allocation& allocation) {
  const GpuRequest request = GpuRequestOf(pod.resources, cluster_.resources());
  if (request.split) return;                   // The model knows only one size for the free part of a GPU.
  if (!request || !request.IsShare()) return;  // Whole GPUs differ only in their links, which DeviceShare weighs.
  CatchUp();
  const int32_t free_share = model_.BestFreeShare(values_[node].free_shares, request.PerGpu()).size;
  if (free_share == 0) return;
  AllocateGpus(cluster_, pod, node, gpus_.On(node),
               {std::ranges::find(gpus_.On(node).gpus, free_share, &Gpu::Free)->index}, allocation);
}

}  // namespace stowage
