#include "devices/cards.h"

#include <fmt/core.h>

#include "base/text.h"
#include "devices/links.h"

namespace stowage {
namespace {

std::vector<int32_t> ChooseFullestCard(std::span<const Card> cards, int32_t share) {
  const Card* best = nullptr;
  for (const Card& card : cards) {
    if (card.Free() >= share && (!best || card.Free() < best->Free())) best = &card;
  }
  return best ? std::vector{best->index} : std::vector<int32_t>();
}

std::vector<int32_t> ChooseFreeCards(std::span<const Card> cards, size_t count) {
  std::vector<int32_t> free;
  free.reserve(cards.size());
  bool linked_alike = true;
  for (const Card& card : cards) {
    if (card.Free() == kWholeCard) free.push_back(card.index);
    linked_alike = linked_alike && card.links == cards[0].links;
  }
  if (free.size() < count) return {};
  if (!linked_alike) {
    std::vector<LinkPath> paths;
    for (const Card& card : cards) {
      if (card.Free() == kWholeCard) paths.emplace_back(card.links);
    }
    std::ranges::transform(PickClosest(paths, count), free.begin(), [&](size_t position) { return free[position]; });
  }
  free.resize(count);
  return free;
}

}  // namespace

CardRoom CardRoom::Of(std::span<const Card> cards) {
  CardRoom room;
  for (const Card& card : cards) {
    room.healthy_cards += card.healthy ? 1 : 0;
    room.free_cards += card.Free() == kWholeCard ? 1 : 0;
    room.largest_share = std::max(room.largest_share, card.Free());
    room.total_percent += card.Free();
  }
  return room;
}

std::string CardRoom::Shortfall(GpuRequest request) const {
  if (healthy_cards == 0) return "has no healthy GPU";
  if (healthy_cards < request.Cards()) {
    return fmt::format("has only {} (asks {})", Counted(healthy_cards, "healthy GPU"), request.Cards());
  }
  if (total_percent < request.percent) {
    return fmt::format("{} GPU short (asks {}, {} of {} free)", FormatCards(request.percent - total_percent),
                       FormatCards(request.percent), FormatCards(total_percent), healthy_cards);
  }
  const std::string free =
      fmt::format("{} {} free here", FormatCards(total_percent), total_percent == kWholeCard ? "GPU is" : "GPUs are");
  if (request.IsShare()) return fmt::format("{}, but no card has {}%", free, request.percent);
  if (free_cards == 0) return fmt::format("{}, but no card is wholly free", free);
  return fmt::format("{}, but only {} wholly free (asks {})", free,
                     Counted(free_cards, "card") + (free_cards == 1 ? " is" : " are"), request.Cards());
}

std::vector<int32_t> ChooseCards(std::span<const Card> cards, GpuRequest request) {
  return request.IsShare() ? ChooseFullestCard(cards, request.PerCard()) : ChooseFreeCards(cards, request.Cards());
}

}  // namespace stowage
