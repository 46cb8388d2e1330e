#include "plugins/gpu_packing.h"

#include <limits>

namespace stowage {
namespace {

// A node that costs this many percent of a card more than the best one gets half the score.
constexpr double kHalvingCost = 20;
// Enough to lose one point, and so to settle a tie.
constexpr double kTieBreakingCost = 0.25;

// Rounds up, so that nearly equal nodes tie and fill in order.
int32_t PointsForExtraCost(double extra) {
  return kMaxScore - static_cast<int32_t>(kMaxScore * extra / (extra + kHalvingCost));
}

}  // namespace

GpuPacking::GpuPacking(const PluginContext& context)
    : cluster_(context.cluster), reader_(context.cluster), follower_(context.cluster) {}

void GpuPacking::Appraise(NodeId node) {
  const std::vector<Card>& cards = cards_[node].cards;
  const CardRoom room = CardRoom::Of(cards);
  GpuStock stock{.usable = appraiser_.Usable(cards), .free_cards = room.free_cards};
  for (size_t i = 0; i < stock.feeds.size(); ++i) {
    stock.feeds[i] = static_cast<double>(cluster_.resources()[GpuMix::kFeeds[i]].Free(node));
  }
  appraisals_[node] = {stock, HoleSet(cards), appraiser_.Value(stock), room.free_cards == room.healthy_cards};
}

void GpuPacking::LearnMix() {
  IdVector<NodeId, int32_t> counts(cluster_.nodes().capacity());
  most_cards_ = 0;
  for (const NodeId node : cluster_.nodes().all()) {
    counts[node] = static_cast<int32_t>(cards_[node].cards.size());
    most_cards_ = std::max(most_cards_, counts[node]);
  }
  const GpuMix mix = GpuMix::Of(cluster_, most_cards_);
  appraiser_.Learn(mix, most_cards_);
  scarcities_ = Scarcities(mix, counts);
  for (const NodeId node : cluster_.nodes().all()) Appraise(node);

  // Spreads the work of counting over enough decisions that each pays the same, whatever the size of the cluster.
  constexpr size_t kVisitsPerCall = 64;
  calls_until_recount_ = mix.effort / kVisitsPerCall;
  learnt_epoch_ = cluster_.nodes().epoch();
}

void GpuPacking::CatchUp() {
  cards_.resize(cluster_.nodes().capacity());
  appraisals_.resize(cards_.size());
  bool outdated = calls_until_recount_-- == 0 || learnt_epoch_ != cluster_.nodes().epoch();
  const bool one_change = follower_.IsOneBehind();
  follower_.CatchUp([&](NodeId node) {
    reader_.Read(node, cards_[node], one_change);
    outdated = outdated || std::ssize(cards_[node].cards) > most_cards_;
    if (!outdated) Appraise(node);
  });
  if (outdated) LearnMix();
}

double GpuPacking::CostOn(NodeId node, GpuRequest request, const GpuStock& taken) const {
  const Appraisal& now = appraisals_[node];
  if (now.stock.usable == 0) return 0;
  GpuStock left = now.stock;
  for (size_t i = 0; i < left.feeds.size(); ++i) left.feeds[i] -= taken.feeds[i];
  if (request && request.IsShare()) {
    const Appraiser::Hole hole = appraiser_.BestHole(now.holes, request.PerCard());
    left.usable -= hole.loss;
    left.free_cards -= hole.size == kWholeCard ? 1 : 0;
  } else {
    left.usable -= taken.usable;
    left.free_cards = std::max(0, left.free_cards - taken.free_cards);
  }
  // Other things being equal, leave GPU nodes to GPU pods, and unused nodes unused.
  const bool intrudes = !request || now.untouched;
  return scarcities_[node] * (now.value - appraiser_.Value(left)) + (intrudes ? kTieBreakingCost : 0);
}

void GpuPacking::Score(const PodClass& pod, const NodeMask& nodes, ScoreSheet& sheet) {
  CatchUp();
  const GpuRequest request = GpuRequestOf(pod.demand, cluster_.resources());
  GpuStock taken{.usable = static_cast<double>(request.percent),
                 .free_cards = static_cast<int32_t>(std::min<int64_t>(request.Cards(), most_cards_))};
  for (size_t i = 0; i < taken.feeds.size(); ++i) {
    taken.feeds[i] = static_cast<double>(pod.demand.Of(GpuMix::kFeeds[i]).requested);
  }
  costs_.resize(nodes.capacity());
  double least = std::numeric_limits<double>::infinity();
  for (const NodeId node : nodes) least = std::min(least, costs_[node] = CostOn(node, request, taken));
  for (const NodeId node : nodes) sheet.Add(node, PointsForExtraCost(costs_[node] - least));
}

void GpuPacking::Reserve(const PodClass& pod, NodeId node, Grant& grant) {
  const GpuRequest request = GpuRequestOf(pod.demand, cluster_.resources());
  if (!request || !request.IsShare()) return;  // Whole cards differ only in their links, which DeviceShare weighs.
  CatchUp();
  const int32_t hole = appraiser_.BestHole(appraisals_[node].holes, request.PerCard()).size;
  if (hole == 0) return;
  GrantCards(cluster_, pod, node, cards_[node], {std::ranges::find(cards_[node].cards, hole, &Card::Free)->index},
             grant);
}

}  // namespace stowage
