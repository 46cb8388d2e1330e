#include "devices/five_rules.h"

#include <algorithm>

#include "base/text.h"

namespace stowage::test {
namespace {

using Parts = std::vector<std::string_view>;

// In resource/group/KIND/ID/.../LEAF, the ids are every other part from the fourth.
bool IsId(size_t position) { return position >= 3 && position % 2 == 1; }

bool KindsMatch(const Parts& wanted, const Parts& offered) {
  if (wanted.size() != offered.size()) return false;
  for (size_t i = 0; i < wanted.size(); ++i) {
    if (!IsId(i) && wanted[i] != offered[i]) return false;
  }
  return true;
}

std::string BrokenByContainer(const NodeDeviceInfo& node, const ContainerDeviceInfo& container, DeviceAmounts& sums) {
  std::map<Parts, Parts> hosts;
  for (const auto& [request, resource] : container.allocate_from) {
    const Parts wanted = Split(request, "/");
    const Parts offered = Split(resource, "/");
    if (!node.allocatable.contains(resource) || !KindsMatch(wanted, offered)) return "1: kinds differ at " + request;
    for (ptrdiff_t end = 4; end < std::ssize(wanted); end += 2) {
      const Parts host(offered.begin(), offered.begin() + end);
      if (hosts.emplace(Parts(wanted.begin(), wanted.begin() + end), host).first->second != host) {
        return "2: a placeholder is split at " + request;
      }
    }
    const int64_t amount = container.Mapped().at(request);
    const int64_t allocatable = node.allocatable.at(resource);
    if (wanted.back().starts_with("enum")) {
      if (amount != 0 && (amount & allocatable) == 0) return "5: no shared bit at " + request;
      continue;
    }
    sums[resource] += amount;
    if (sums[resource] + AmountIn(node.used, resource) > allocatable) {
      return (container.init ? "4: overdraws " : "3: overdraws ") + resource;
    }
  }
  return "";
}

bool CanBeCompleted(const NodeDeviceInfo& node, std::vector<ContainerDeviceInfo>& containers) {
  if (!BrokenRule(node, containers).empty()) return false;
  for (ContainerDeviceInfo& container : containers) {
    for (const auto& [request, amount] : container.requests) {
      if (container.allocate_from.contains(request)) continue;
      for (const auto& [resource, allocatable] : node.allocatable) {
        if (request.back() != resource.back()) continue;  // Only to save time.
        container.allocate_from[request] = resource;
        if (CanBeCompleted(node, containers)) return true;
      }
      container.allocate_from.erase(request);
      return false;
    }
  }
  return true;
}

}  // namespace

std::string BrokenRule(const NodeDeviceInfo& node, const std::vector<ContainerDeviceInfo>& containers) {
  DeviceAmounts running;
  for (const ContainerDeviceInfo& container : containers) {
    DeviceAmounts own;
    std::string broken = BrokenByContainer(node, container, container.init ? own : running);
    if (!broken.empty()) return broken;
  }
  return "";
}

bool SomeMappingFits(const NodeDeviceInfo& node, const std::vector<ContainerDeviceInfo>& containers) {
  // No rule joins an init container to another container.
  std::vector<std::vector<ContainerDeviceInfo>> sets(1);
  for (const ContainerDeviceInfo& container : containers) {
    (container.init ? sets.emplace_back() : sets[0]).push_back(container);
  }
  return std::ranges::all_of(sets, [&](auto& set) { return CanBeCompleted(node, set); });
}

}  // namespace stowage::test
