#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace stowage {

inline constexpr std::string_view kGroupPrefix = "resource/group";
inline constexpr std::string_view kGpuKind = "gpu";
inline constexpr std::string_view kCardsLeaf = "cards";

// A name such as resource/group/gpugrp0/1/gpu/dev2/cards: the groups that hold a resource, widest first, and its leaf.
struct GroupName {
  static constexpr size_t kMostSteps = 16;

  struct Step {
    std::string kind;
    std::string id;

    auto operator<=>(const Step&) const = default;
  };

  std::vector<Step> steps;
  std::string leaf;

  // Nothing unless the name is well formed.
  static std::optional<GroupName> Parse(std::string_view name);
  std::string ToString() const;

  bool IsOfGpu() const { return !steps.empty() && steps.back().kind == kGpuKind; }
  bool IsCard() const { return IsOfGpu() && leaf == kCardsLeaf; }
};

// Whether the name is the group allocator's business, well formed or not.
bool IsGroupResource(std::string_view name);

}  // namespace stowage
