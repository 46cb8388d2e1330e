#include "plugins/device_share.h"

namespace stowage {
namespace {

Reason WhyNoCards(const CardRoom& room, GpuRequest request) {
  const std::string_view shortage = request.plain ? "Insufficient nvidia.com/gpu" : "Insufficient koordinator.sh/gpu";
  if (room.healthy_cards < request.Cards()) return {shortage, Cure::kNone};
  if (room.total_percent < request.percent) return {shortage, Cure::kEviction};
  return {request.IsShare() ? "node(s) had no single GPU with enough free" : "node(s) had too few wholly free GPUs",
          Cure::kEviction};
}

}  // namespace

std::vector<std::string> DeviceShare::JudgedResources() {
  return {std::string(kKoordGpu), std::string(kKoordGpuCore), std::string(kKoordGpuMemoryRatio)};
}

DeviceShare::DeviceShare(const PluginContext& context)
    : cluster_(context.cluster), reader_(context.cluster), follower_(context.cluster) {}

void DeviceShare::CatchUp() {
  const size_t capacity = cluster_.nodes().capacity();
  cards_.resize(capacity);
  rooms_.resize(capacity);
  beyond_count_.Grow(capacity);
  const bool one_change = follower_.IsOneBehind();
  follower_.CatchUp([&](NodeId node) {
    reader_.Read(node, cards_[node], one_change);
    rooms_[node] = CardRoom::Of(cards_[node].cards);
    cards_[node].plain ? beyond_count_.Remove(node) : beyond_count_.Add(node);
  });
}

void DeviceShare::Narrow(const PodClass& pod, Sieve& sieve) {
  const GpuRequest request = GpuRequestOf(pod.demand, cluster_.resources());
  if (!request) return;
  if (!request.IsValid()) {
    return sieve.DropAll({"node(s) can't give a GPU request above 100 that is not a multiple of 100"});
  }
  CatchUp();
  judged_ = sieve.nodes();
  if (request.plain) judged_ &= beyond_count_;
  for (const NodeId node : judged_) {
    if (!rooms_[node].Fits(request)) sieve.Drop(node, WhyNoCards(rooms_[node], request));
  }
}

Spillover DeviceShare::SpilloverOf(const PodClass& pod) {
  return GpuRequestOf(pod.demand, cluster_.resources()) ? Spillover::kOwnNode : Spillover::kNone;
}

std::string DeviceShare::Shortfall(const PodClass& pod, NodeId node) {
  const GpuRequest request = GpuRequestOf(pod.demand, cluster_.resources());
  if (!request.IsValid()) {
    return fmt::format("asks for {} GPUs, and must ask for part of one card or for {} whole cards",
                       FormatCards(request.percent), request.Cards());
  }
  CatchUp();
  return rooms_[node].Shortfall(request);
}

void DeviceShare::Reserve(const PodClass& pod, NodeId node, Grant& grant) {
  const GpuRequest request = GpuRequestOf(pod.demand, cluster_.resources());
  if (!request || !grant.gpus.empty()) return;
  CatchUp();
  GrantCards(cluster_, pod, node, cards_[node], ChooseCards(cards_[node].cards, request), grant);
}

}  // namespace stowage
