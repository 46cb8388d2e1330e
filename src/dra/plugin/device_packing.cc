#include "dra/plugin/device_packing.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace stowage {
namespace {

// Costs are in devices. One that is stranded costs 1.
constexpr double kCostOfDeviceLeft = 0.1;
constexpr double kCostOfTwiceTheSize = 1;
constexpr double kCostOfIntruding = 0.01;  // For a pod without claims, on a node with free devices.
constexpr double kCostThatHalves = 0.2;    // A node that costs this much more than the best gets half the score.

struct Taking {
  double devices = 0;
  double cost = 0;
};

// Goes by the first choice that has enough free devices.
Taking TakingOf(const dra::Demand::Request& request, std::span<const dra::Segment* const> segments) {
  for (const dra::Demand::Choice& choice : request.choices) {
    double free = 0;
    double smallest = std::numeric_limits<double>::infinity();
    for (const dra::Segment* segment : segments) {
      dra::ForEachIn(choice.Select(*segment, segment->all & ~segment->held).selected, [&](size_t position) {
        ++free;
        smallest = std::min(smallest, dra::SizeOf(segment->devices[position]));
      });
    }
    const double wanted = choice.spec->all ? free : static_cast<double>(choice.spec->count);
    if (choice.spec->admin_access) return {};
    if (free == 0 || free < wanted) continue;
    return {wanted, kCostOfDeviceLeft * (free - wanted) + kCostOfTwiceTheSize * wanted * std::log2(1 + smallest)};
  }
  return {};
}

}  // namespace

double DevicePacking::CostOn(NodeId node, const PodClass& pod, const dra::Demand* demand,
                             std::span<const dra::Segment* const> segments) const {
  Taking taking;
  for (const dra::Demand::Request& request : demand ? demand->requests : std::span<const dra::Demand::Request>()) {
    const Taking own = TakingOf(request, segments);
    taking = {taking.devices + own.devices, taking.cost + own.cost};
  }
  double devices = 0;
  double free = 0;
  for (const dra::Segment* segment : segments) {
    if (segment->reach->node_name.empty()) continue;
    devices += std::popcount(segment->all & ~segment->counted);
    free += std::popcount(segment->all & ~segment->counted & ~segment->held);
  }
  if (free == 0) return taking.cost;
  // Each device is taken to need its share of the node's CPU and memory.
  double served_before = devices;
  double served_after = devices;
  for (const ResourceId resource : {ResourceId::kCpu, ResourceId::kMemory}) {
    const ResourceColumn& column = cluster_.resources()[resource];
    const double per_unit = devices / static_cast<double>(std::max<int64_t>(1, column.Allocatable(node)));
    const auto left = static_cast<double>(column.Free(node));
    served_before = std::min(served_before, per_unit * left);
    served_after =
        std::min(served_after, per_unit * (left - static_cast<double>(pod.resources.Of(resource).requested)));
  }
  const double stranded = std::max(0.0, free - taking.devices - served_after) - std::max(0.0, free - served_before);
  return taking.cost + stranded + (demand ? 0 : kCostOfIntruding);
}

void DevicePacking::Score(const PodClass& pod, const NodeMask& nodes, NodeScores& scores) {
  if (cluster_.objects().All<dra::ResourceSlice>().empty()) return;
  auto& allocator = cluster_.index<dra::Allocator>();
  allocator.ledger().CatchUp();
  const dra::PodClaims* claims = resolver_.IsConcerned(pod) ? &resolver_.Resolve(pod) : nullptr;
  if (claims && claims->obstacle) return;
  costs_.resize(nodes.capacity());
  double least = std::numeric_limits<double>::infinity();
  for (const NodeId node : nodes) {
    const dra::JudgedDemand* judged = claims ? claims->VariantOn(node).judged.get() : nullptr;
    costs_[node] = CostOn(node, pod, judged ? &judged->demand : nullptr, allocator.inventory().On(node));
    least = std::min(least, costs_[node]);
  }
  for (const NodeId node : nodes) {
    const double extra = costs_[node] - least;
    scores.Add(node, kMaxScore - static_cast<int32_t>(kMaxScore * extra / (extra + kCostThatHalves)));
  }
}

}  // namespace stowage
