#include "dra/allocator.h"

#include <algorithm>

namespace stowage::dra {
namespace {

constexpr int32_t kPointsForFirstChoice = 8;

// Whether one request for some whole devices, with at most one matchAttribute, is all that there is to it.
bool IsCountable(const Demand& demand) {
  if (demand.requests.size() != 1 || demand.requests[0].spec->is_prioritized || demand.constraints.size() > 1)
    return false;
  const DeviceChoice& choice = *demand.requests[0].choices[0].spec;
  return !choice.all && std::cmp_less_equal(choice.count, kMostDevicesInClaim) &&
         (demand.constraints.empty() || !demand.constraints[0].spec->distinct);
}

}  // namespace

Allocator::Allocator(const Cluster& cluster)
    : cluster_(cluster), ledger_(cluster.index<ClaimLedger>()), inventory_(cluster.index<Inventory>()) {}

std::shared_ptr<JudgedDemand> Allocator::DemandFor(std::vector<Shared<ResourceClaimSpec>> claims) {
  const uint64_t revision = cluster_.objects().Revision<DeviceClass>();
  if (std::exchange(class_revision_, revision) != revision) demands_.clear();
  uint64_t hash = 0;
  for (const Shared<ResourceClaimSpec>& claim : claims) hash = MixHash(hash, claim.hash());
  if (const auto* known = FindOrNull(demands_, hash); known && (*known)->demand.claims == claims) return *known;

  BoundMemory();
  const auto made =
      std::make_shared<JudgedDemand>(JudgedDemand{Demand(std::move(claims), cluster_.objects(), selectors_)});
  made->has_choices =
      std::ranges::any_of(made->demand.requests, [](const auto& each) { return each.spec->is_prioritized; });
  return demands_[hash] = made;
}

// Anyone who can make a claim can make up selectors without end.
void Allocator::BoundMemory() {
  constexpr size_t kDemandsBetweenLooks = 32;
  constexpr size_t kMostDemands = 1024;
  constexpr size_t kMostSelectorBytes = 128 << 20;
  if (++demands_made_ % kDemandsBetweenLooks != 0) return;
  const bool has_too_many_selectors = selectors_.bytes() > kMostSelectorBytes;
  if (has_too_many_selectors) selectors_ = {};
  if (has_too_many_selectors || demands_.size() > kMostDemands) demands_.clear();
}

void Allocator::Forget(Verdicts& verdicts, const ChangeLog& log) const {
  const size_t capacity = cluster_.nodes().capacity();
  const auto changed = log.Since(std::exchange(verdicts.position, log.position()));
  if (changed && verdicts.known.capacity() == capacity && cluster_.fast_paths().caches) {
    for (const NodeId node : *changed) verdicts.known.Remove(node);
    return;
  }
  for (NodeMask* mask : {&verdicts.known, &verdicts.fitting, &verdicts.faulty, &verdicts.given_up})
    mask->Reset(capacity);
}

const Verdicts& Allocator::Judge(JudgedDemand& judged, const NodeMask& nodes, Holds holds) {
  // Where one node is hard its likes are too, and together they must not hold up the queue.
  constexpr int64_t kMostWorkForAll = 5 * kMostWork;
  constexpr int64_t kMostWorkAfterThat = kMostWork / 200;
  ledger_.CatchUp();
  Verdicts& verdicts = holds == Holds::kRespected ? judged.now : judged.if_free;
  Forget(verdicts, holds == Holds::kRespected ? inventory_.changes() : inventory_.device_changes());
  unknown_ = nodes;
  unknown_ -= verdicts.known;
  verdicts.known |= unknown_;
  for (NodeMask* mask : {&verdicts.fitting, &verdicts.faulty, &verdicts.given_up}) *mask -= unknown_;
  if (judged.has_choices) verdicts.choice_points.resize(nodes.capacity());

  const bool counts = cluster_.fast_paths().caches && IsCountable(judged.demand);
  int64_t work = 0;
  for (const NodeId node : unknown_) {
    if (const std::optional<bool> fits = counts ? Count(judged.demand, node, holds) : std::nullopt) {
      verdicts.fitting.Set(node, *fits);
    } else {
      work += Search(judged.demand, node, holds, work < kMostWorkForAll ? kMostWork : kMostWorkAfterThat, verdicts);
    }
  }
  return verdicts;
}

// Nothing where counting does not settle it.
std::optional<bool> Allocator::Count(const Demand& demand, NodeId node, Holds holds) const {
  const Demand::Choice& choice = demand.requests[0].choices[0];
  const int64_t wanted = choice.spec->count;
  int64_t free = 0;
  int64_t at_most = 0;  // That can share a value.
  for (const Segment* segment : inventory_.On(node)) {
    const auto [selected, failed] =
        choice.Select(*segment, Offered(*segment, *choice.spec, holds, cluster_.features()));
    if (selected == 0 && failed == 0) continue;
    if (failed != 0 || (selected & segment->counted) != 0 || !segment->pool->duplicate().empty()) return std::nullopt;
    const DeviceMask usable = choice.Tolerated(*segment, choice.LargeEnough(*segment, selected));
    if (choice.constraints.empty()) {
      at_most = free += std::popcount(usable);
      if (free >= wanted) return true;
      continue;
    }
    int largest = 0;
    for (const auto& [value, members] : segment->GroupedBy(demand.constraints[0].spec->attribute).groups)
      largest = std::max(largest, std::popcount(usable & members));
    free = std::max<int64_t>(free, largest);
    at_most += largest;
  }
  if (free >= wanted) return true;
  return at_most < wanted ? std::optional(false) : std::nullopt;
}

int64_t Allocator::Search(const Demand& demand, NodeId node, Holds holds, int64_t most_work, Verdicts& verdicts) {
  const NodeProblem posed(demand, inventory_.On(node), holds, cluster_.features());
  const Solution solution = posed.fault() ? Solution{Solution::Kind::kFaultyDevice} : Solve(posed.problem(), most_work);
  switch (solution.kind) {
    case Solution::Kind::kFound: verdicts.fitting.Add(node); break;
    case Solution::Kind::kImpossible: break;
    case Solution::Kind::kOutOfWork: verdicts.given_up.Add(node); break;
    case Solution::Kind::kFaultyDevice:
    case Solution::Kind::kAllBreaksConstraint: verdicts.faulty.Add(node); break;
  }
  if (solution.kind != Solution::Kind::kFound || verdicts.choice_points.empty()) return solution.work;
  int32_t& points = verdicts.choice_points[node] = 0;
  size_t last = SIZE_MAX;
  for (const Pick& pick : solution.picks) {
    if (std::exchange(last, pick.request) != pick.request && demand.requests[pick.request].spec->is_prioritized)
      points += kPointsForFirstChoice - static_cast<int32_t>(pick.choice);
  }
  return solution.work;
}

NodeProblem Allocator::ProblemOn(const Demand& demand, NodeId node, Holds holds) {
  ledger_.CatchUp();
  return {demand, inventory_.On(node), holds, cluster_.features()};
}

std::optional<std::vector<DeviceAllocation>> Allocator::Allocate(const Demand& demand, NodeId node, Order order) {
  NodeProblem posed = ProblemOn(demand, node);
  if (posed.fault()) return std::nullopt;
  if (order == Order::kPacking) posed.OrderForPacking();
  const Solution solution = Solve(posed.problem(), kMostWork);
  if (solution.kind == Solution::Kind::kFound) return posed.AllocationsOf(solution, cluster_.nodes()[node].meta);
  // The node was judged in upstream's order, and another may come to an error or run out of work.
  const bool may_differ = order == Order::kPacking && solution.kind != Solution::Kind::kImpossible;
  return may_differ ? Allocate(demand, node, Order::kUpstream) : std::nullopt;
}

Fault Allocator::FaultOn(const Demand& demand, NodeId node) {
  const NodeProblem posed = ProblemOn(demand, node);
  if (posed.fault()) return *posed.fault();
  return posed.FaultOf(Solve(posed.problem(), kMostWork))
      .value_or(Fault{.text = "timed out trying to allocate devices"});
}

bool Allocator::SpansNodes(JudgedDemand& judged) {
  ledger_.CatchUp();
  const uint64_t position = inventory_.device_changes().position();
  if (std::exchange(judged.scope_position, position) == position) return judged.spans_nodes;
  const auto spans = [&](const Segment* segment) {
    const Pool& pool = *segment->pool;
    for (const Demand::Request& request : judged.demand.requests) {
      for (const Demand::Choice& choice : request.choices) {
        const auto [selected, failed] = choice.Select(*segment, segment->all);
        const bool may_err =
            failed != 0 || !pool.duplicate().empty() || (choice.spec->all && !choice.constraints.empty());
        // The partitions of one device may be on several nodes.
        const bool is_shared =
            segment->reach->node_name.empty() || ((selected & segment->counted) != 0 && pool.spans_nodes());
        if ((selected | failed) != 0 && (may_err || is_shared)) return true;
      }
    }
    return false;
  };
  const NodeMask& all = cluster_.nodes().all();
  judged.spans_nodes = Judge(judged, all, Holds::kIgnored).faulty.Intersects(all);
  for (const NodeId node : all)
    judged.spans_nodes = judged.spans_nodes || std::ranges::any_of(inventory_.On(node), spans);
  return judged.spans_nodes;
}

}  // namespace stowage::dra
