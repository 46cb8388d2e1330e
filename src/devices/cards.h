#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <string>
#include <vector>

#include "devices/gpu_request.h"

namespace stowage {

// One GPU of a node.
struct Card {
  int32_t index = 0;  // Its minor number.
  int32_t used = 0;   // In percent. Above kWholeCard where someone else has overbooked it.
  bool healthy = true;
  std::array<int32_t, 3> links{};  // Its socket, NUMA node and PCIe switch.

  int32_t Free() const { return healthy ? std::max(0, kWholeCard - used) : 0; }
  bool operator==(const Card&) const = default;
};

// All that decides whether a request fits a node's cards.
struct CardRoom {
  int32_t healthy_cards = 0;
  int32_t free_cards = 0;
  int32_t largest_share = 0;
  int32_t total_percent = 0;

  static CardRoom Of(std::span<const Card> cards);

  bool Fits(GpuRequest request) const {
    return request.IsShare() ? request.percent <= largest_share : request.Cards() <= free_cards;
  }
  // Why a request does not fit: "1.3 GPUs are free here, but no card has 60%".
  std::string Shortfall(GpuRequest request) const;
};

// The indexes of the cards for a request: the fullest card that has room for a share, or the closest-linked free cards.
// Empty if it does not fit.
std::vector<int32_t> ChooseCards(std::span<const Card> cards, GpuRequest request);

}  // namespace stowage
