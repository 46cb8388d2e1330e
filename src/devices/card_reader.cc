#include "devices/card_reader.h"

#include <ranges>

namespace stowage {
namespace {

Card* FindCard(std::vector<Card>& cards, int32_t index) {
  const auto found = std::ranges::lower_bound(cards, index, {}, &Card::index);
  return found != cards.end() && found->index == index ? &*found : nullptr;
}

void ListDescribedCards(const NodeDevices& devices, std::vector<Card>& cards) {
  for (const NodeDevices::Device& device : devices.devices) {
    if (device.type != "gpu") continue;
    const auto first_on_switch =
        std::ranges::find(devices.devices, device.pcie_switch, &NodeDevices::Device::pcie_switch);
    cards.push_back({.index = device.minor,
                     .healthy = device.healthy,
                     .links = {device.socket.value_or(0), device.numa_node.value_or(0),
                               static_cast<int32_t>(first_on_switch - devices.devices.begin())}});
  }
  std::ranges::sort(cards, {}, [](const Card& card) { return std::tie(card.index, card.healthy, card.links); });
}

bool ChargeGranted(const Grant* grant, GpuRequest request, std::vector<Card>& cards) {
  if (!grant || !request || std::ssize(grant->gpus) != request.Cards()) return false;
  if (!std::ranges::all_of(grant->gpus, [&](int32_t index) { return FindCard(cards, index); })) return false;
  for (const int32_t index : grant->gpus) FindCard(cards, index)->used += request.PerCard();
  return true;
}

// First fit, because the guess then stays the same as pods are added in the room that it leaves.
void ChargeUnrecorded(GpuRequest request, std::vector<Card>& cards) {
  const auto last_first = std::views::reverse(cards);
  for (int64_t left = std::min(request.Cards(), std::ssize(cards)); left > 0; --left) {
    auto card = std::ranges::find_if(last_first, [&](const Card& each) { return each.Free() >= request.PerCard(); });
    if (card == last_first.end()) card = std::ranges::max_element(last_first, {}, &Card::Free);
    card->used += request.PerCard();
  }
}

}  // namespace

void CardReader::ListCards(NodeId node, NodeCards& into) {
  const Node& host = cluster_.nodes()[node];
  into.cards.clear();
  if (const auto* devices = cluster_.catalog().Find<NodeDevices>(host.meta.name))
    ListDescribedCards(*devices, into.cards);
  into.plain = into.cards.empty();
  into.knows_koordinator = !into.plain || host.allocatable.Has(kKoordGpu);
  if (const auto twice = std::ranges::adjacent_find(into.cards, {}, &Card::index); twice != into.cards.end()) {
    faults_.Add(fmt::format("Device {}: two GPUs have minor {}; the node's GPUs are set aside until each has its own",
                            host.meta.name, twice->index));
    into.cards.clear();
  }
  if (!into.plain) return;
  int64_t count = host.allocatable.Amount(kNvidiaGpu);
  if (count == 0) count = host.allocatable.Amount(kKoordGpu) / kWholeCard;
  for (int32_t index = 0; index < std::min(count, kMostCardsOnNode); ++index) into.cards.push_back({.index = index});
}

bool CardReader::ChargeAnnotated(PodId pod, std::vector<Card>& cards) {
  const PodClass& pod_class = cluster_.ClassOf(pod);
  const std::string* text = pod_class.annotations.Find(kDeviceAllocatedAnnotation);
  if (!text) return false;
  const auto set_aside = [&](std::string_view fault) {
    faults_.Add(fmt::format("Pod {}: {}; its GPUs are counted from its requests", cluster_.pod(pod).meta.Key(), fault));
    return false;
  };
  const auto& shares = annotations_.Get(pod_class.serial, 0, [&] { return ReadCardShares(*text); });
  if (!shares) return set_aside(shares.error().message);
  for (const CardShare& share : *shares) {
    if (FindCard(cards, share.index)) continue;
    return set_aside(fmt::format("{}: its node has no card {}", kDeviceAllocatedAnnotation, share.index));
  }
  for (const CardShare& share : *shares) FindCard(cards, share.index)->used += share.percent;
  return !shares->empty();
}

// False where the pod has cards that are not on record.
bool CardReader::ChargeRecorded(PodId pod, NodeCards& into) {
  const GpuRequest request = GpuRequestOf(cluster_.ClassOf(pod).demand, cluster_.resources());
  const bool recorded =
      ChargeGranted(cluster_.GrantOf(pod).get(), request, into.cards) || ChargeAnnotated(pod, into.cards);
  if (!request.plain || (recorded && !request)) into.plain = false;
  return recorded || !request;
}

void CardReader::Read(NodeId node, NodeCards& into, bool one_change) {
  const std::span<const PodId> pods = cluster_.PodsOn(node);
  const bool gained_a_pod = std::exchange(into.pods, pods.size()) + 1 == pods.size() && one_change;
  if (gained_a_pod && !into.guessed && (into.cards.empty() || ChargeRecorded(pods.back(), into))) return;

  ListCards(node, into);
  unrecorded_.clear();
  for (const PodId pod : into.cards.empty() ? std::span<const PodId>() : pods) {
    if (!ChargeRecorded(pod, into))
      unrecorded_.push_back(GpuRequestOf(cluster_.ClassOf(pod).demand, cluster_.resources()));
  }
  into.guessed = !unrecorded_.empty();
  std::ranges::sort(unrecorded_, std::greater(), &GpuRequest::percent);
  for (const GpuRequest request : unrecorded_) ChargeUnrecorded(request, into.cards);
}

std::vector<Card> CardsOf(const Cluster& cluster, NodeId node) {
  NodeCards read;
  CardReader(cluster).Read(node, read);
  return std::move(read.cards);
}

void GrantCards(const Cluster& cluster, const PodClass& pod, NodeId node, const NodeCards& host,
                std::vector<int32_t> cards, Grant& grant) {
  const GpuRequest request = GpuRequestOf(pod.demand, cluster.resources());
  grant.gpus = std::move(cards);
  // Elsewhere the kubelet picks the cards, and an annotation would only mislead.
  const bool uses_koordinator =
      !request.plain || host.knows_koordinator || pod.annotations.Has(kDeviceAllocatedAnnotation);
  if (!uses_koordinator || grant.gpus.empty()) return;
  const auto* devices = cluster.catalog().Find<NodeDevices>(cluster.nodes().NameOf(node));
  std::erase_if(grant.annotations, [](const Label& each) { return each.key == kDeviceAllocatedAnnotation; });
  grant.annotations.push_back(
      {std::string(kDeviceAllocatedAnnotation), WriteCardShares(grant.gpus, request.PerCard(), devices)});
}

}  // namespace stowage
