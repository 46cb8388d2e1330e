#include "dra/node_problem.h"

#include <algorithm>
#include <random>
#include <tuple>

#include "base/text.h"

namespace stowage::dra {
namespace {

std::string NewShareId() {
  thread_local std::mt19937_64 random(uint64_t{std::random_device()()} << 32U | std::random_device()());
  const uint64_t high = random();
  const uint64_t low = random();
  return fmt::format("{:08x}-{:04x}-4{:03x}-8{:03x}-{:012x}", high >> 32U, high >> 16U & 0xffffU, high & 0xfffU,
                     low >> 52U, low & 0xffff'ffff'ffffU);
}

// Narrows the nodes that can use an allocation to those that reach one more of its devices.
void RequireReach(const Reach& reach, bool binds_to_node, const ObjectMeta& node,
                  std::optional<NodeSelectorTerms>& terms) {
  const NodeSelectorTerms only_this = {{.names = {{.key = "metadata.name", .values = {node.name}}}}};
  if (!reach.node_name.empty() || binds_to_node) terms = only_this;
  if (!reach.selector || terms == only_this) return;
  const auto met =
      std::ranges::find_if(*reach.selector, [&](const NodeSelectorTerm& term) { return term.Matches(node); });
  if (!terms) terms.emplace(1);
  for (const auto part : {&NodeSelectorTerm::labels, &NodeSelectorTerm::names}) {
    for (const Requirement& each : *met.*part) {
      if (!Contains(terms->front().*part, each)) (terms->front().*part).push_back(each);
    }
  }
}

}  // namespace

DeviceMask Offered(const Segment& segment, const DeviceChoice& choice, Holds holds, const Features& features) {
  const Pool& pool = *segment.pool;
  if (features.dra_skips_incomplete_pools && (pool.is_incomplete() || !pool.duplicate().empty())) return 0;
  const bool sees_held = choice.all || choice.admin_access || holds == Holds::kIgnored;
  return segment.all & ~(sees_held ? 0 : segment.held) &
         ~(features.dra_device_binding_conditions ? 0 : segment.needing_conditions);
}

double SizeOf(const SliceDevice& device) {
  Quantity largest;
  for (const Capacity& capacity : device.capacity) largest = std::max(largest, capacity.value);
  return static_cast<double>(largest.Units());
}

NodeProblem::NodeProblem(const Demand& demand, std::span<const Segment* const> segments, Holds holds,
                         const Features& features)
    : demand_(demand), segments_(segments), holds_(holds), features_(features) {
  problem_.requests.reserve(demand.requests.size());
  __int128_t fewest_in_claim = 0;
  for (const Demand::Request& request : demand.requests) {
    AddRequest(request);
    if (fault_) return;
    fewest_in_claim += std::ranges::min_element(problem_.requests.back().choices, {}, &Problem::Choice::count)->count;
    if (&request != &demand.requests.back() && (&request + 1)->claim == request.claim) continue;
    if (fewest_in_claim > kMostDevicesInClaim) {
      fault_ = {request.claim, fmt::format(": number of requested devices {} exceeds the claim limit of {}",
                                           fewest_in_claim, kMostDevicesInClaim)};
      return;
    }
    fewest_in_claim = 0;
  }
  AddConstraints();
}

void NodeProblem::AddRequest(const Demand::Request& request) {
  Problem::Request& added = problem_.requests.emplace_back(Problem::Request{request.claim});
  for (const Demand::Choice& choice : request.choices) {
    const DeviceChoice& spec = *choice.spec;
    Problem::Choice own{.all = spec.all, .admin_access = spec.admin_access, .constraints = choice.constraints};
    for (const Segment* segment : segments_) {
      const Pool& pool = *segment->pool;
      if (spec.all && (pool.is_incomplete() || !pool.duplicate().empty())) {
        fault_ = {request.claim,
                  fmt::format(", request {}: asks for all devices, but resource pool {}/{} is currently {}",
                              spec.name.substr(spec.name.find('/') + 1), pool.driver(), pool.name(),
                              pool.is_incomplete() ? "being updated" : "invalid")};
      }
      if (!fault_) AddCandidates(choice, request.claim, *segment, own);
      if (fault_) return;
    }
    own.count = spec.all ? own.candidates.size() : static_cast<size_t>(spec.count);
    added.choices.push_back(std::move(own));
  }
}

void NodeProblem::AddCandidates(const Demand::Choice& choice, size_t claim, const Segment& segment,
                                Problem::Choice& added) {
  using State = Problem::Candidate::State;
  const DeviceChoice& spec = *choice.spec;
  const SegmentSelector::Answers answers = choice.Select(segment, Offered(segment, spec, holds_, features_));
  if (spec.all && answers.failed != 0) {
    fault_ = choice.FaultOn(segment, static_cast<size_t>(std::countr_zero(answers.failed)), claim);
    return;
  }
  const DeviceMask selected = choice.LargeEnough(segment, answers.selected);
  const DeviceMask faulty = answers.failed | (segment.pool->duplicate().empty() ? 0 : selected);
  const DeviceMask held = spec.admin_access || holds_ == Holds::kIgnored ? 0 : segment.held;
  const DeviceMask usable = choice.Tolerated(segment, selected & ~held & ~segment.broken);
  const DeviceMask listed = faulty | (spec.all ? selected : usable);
  if (listed == 0) return;
  const size_t first = FirstDeviceOf(segment);
  if (added.candidates.empty()) added.candidates.reserve(static_cast<size_t>(std::popcount(listed)));
  ForEachIn(listed, [&](size_t position) {
    if ((faulty & MaskOf(position)) != 0) return added.candidates.push_back({first + position, State::kFaulty});
    auto draws = (usable & MaskOf(position)) != 0 ? DrawsOf(spec, {&segment, position}) : std::nullopt;
    if (draws) return added.candidates.push_back({first + position, State::kFree, std::move(*draws)});
    if (spec.all) added.candidates.push_back({first + position, State::kBlocked});
  });
}

std::optional<std::vector<Problem::Draw>> NodeProblem::DrawsOf(const DeviceChoice& choice, DeviceRef ref) {
  if (!ref.device().allows_multiple_allocations) return CounterDraws(ref);
  std::vector<Problem::Draw> draws;
  if (choice.admin_access) return draws;
  size_t counter = FirstCounterOf(*ref.segment->pool) + ref.segment->accounts[ref.position].first_capacity;
  for (const Capacity& capacity : ref.device().capacity) {
    const std::optional<Quantity> share = capacity.ShareFor(choice.capacity.Find(capacity.name));
    if (!share) return std::nullopt;
    draws.push_back({counter++, share->nanos()});
  }
  return draws;
}

std::vector<Problem::Draw> NodeProblem::CounterDraws(DeviceRef ref) {
  std::vector<Problem::Draw> draws;
  if ((ref.segment->counted & MaskOf(ref.position)) == 0) return draws;
  const size_t first = FirstCounterOf(*ref.segment->pool);
  for (const auto& [counter, amount] : ref.segment->accounts[ref.position].draws)
    draws.push_back({first + counter, amount.nanos()});
  return draws;
}

size_t NodeProblem::FirstDeviceOf(const Segment& segment) {
  const size_t first = devices_.size();
  if (const auto [known, is_new] = first_devices_.try_emplace(&segment, first); !is_new) return known->second;
  devices_.resize(first + segment.devices.size());
  problem_.devices.resize(devices_.size());
  for (size_t position = 0; position < segment.devices.size(); ++position)
    devices_[first + position] = {&segment, position};
  ForEachIn(segment.counted, [&](size_t position) {
    if (!segment.devices[position].allows_multiple_allocations) return;
    const bool has_drawn = holds_ == Holds::kRespected && (segment.in_use & MaskOf(position)) != 0;
    problem_.devices[first + position] = {
        true, has_drawn ? std::vector<Problem::Draw>() : CounterDraws({&segment, position})};
  });
  return first;
}

size_t NodeProblem::FirstCounterOf(const Pool& pool) {
  const auto [entry, is_new] = first_counters_.try_emplace(&pool, problem_.counters.size());
  if (!is_new) return entry->second;
  for (const Pool::Counter& counter : pool.counters())
    problem_.counters.push_back(
        {counter.limit.nanos() - (holds_ == Holds::kIgnored ? 0 : counter.used.nanos()), counter.kind});
  return entry->second;
}

void NodeProblem::AddConstraints() {
  std::vector<std::string_view> names;
  for (const Demand::Constraint& constraint : demand_.constraints) {
    const std::string_view name = constraint.spec->attribute;
    const auto known = static_cast<size_t>(std::ranges::find(names, name) - names.begin());
    problem_.constraints.push_back({known, constraint.spec->distinct});
    if (known < names.size()) continue;
    names.push_back(name);
    std::vector<int32_t> of_device(devices_.size(), Problem::Attribute::kAbsent);
    FlatMap<std::pair<Attribute::Type, std::string_view>, int32_t> ids;
    for (size_t first = 0; first < devices_.size(); first += devices_[first].segment->devices.size()) {
      for (const auto& [value, members] : devices_[first].segment->GroupedBy(name).groups) {
        const int32_t id = ids.try_emplace({value->type, value->text}, static_cast<int32_t>(ids.size())).first->second;
        ForEachIn(members, [&](size_t position) { of_device[first + position] = id; });
      }
    }
    problem_.attributes.push_back({ids.size(), std::move(of_device)});
  }
}

void NodeProblem::OrderForPacking() {
  const auto loss_of = [&](const Problem::Candidate& candidate, size_t count) {
    const DeviceRef ref = devices_[candidate.device];
    double left = 0;  // Of its counters.
    for (const Problem::Draw& draw : candidate.draws) left += static_cast<double>(problem_.counters[draw.counter].left);
    size_t neighbours = 0;  // The free devices under its PCIe root.
    for (const auto& [value, members] : ref.segment->GroupedBy("resource.kubernetes.io/pcieRoot").groups) {
      if ((members & MaskOf(ref.position)) != 0)
        neighbours = static_cast<size_t>(std::popcount(members & ~ref.segment->in_use));
    }
    return std::tuple(ref.segment->pool->needs_binding_conditions(), SizeOf(ref.device()), left,
                      neighbours < count ? SIZE_MAX - neighbours : neighbours);
  };
  for (Problem::Request& request : problem_.requests) {
    for (Problem::Choice& choice : request.choices) {
      std::ranges::stable_sort(choice.candidates, {}, [&](const auto& each) { return loss_of(each, choice.count); });
    }
  }
}

NodeProblem::DeviceRef NodeProblem::DeviceOf(Pick pick) const {
  return devices_[problem_.requests[pick.request].choices[pick.choice].candidates[pick.candidate].device];
}

std::optional<Fault> NodeProblem::FaultOf(const Solution& solution) const {
  const bool breaks_constraint = solution.kind == Solution::Kind::kAllBreaksConstraint;
  if (!breaks_constraint && solution.kind != Solution::Kind::kFaultyDevice) return std::nullopt;
  const Pick pick = solution.picks.back();
  const size_t claim = demand_.requests[pick.request].claim;
  const Demand::Choice& choice = demand_.requests[pick.request].choices[pick.choice];
  const DeviceRef ref = DeviceOf(pick);
  const Pool& pool = *ref.segment->pool;
  if (breaks_constraint) {
    const std::string& name = choice.spec->name;
    return Fault{
        claim, fmt::format(", request {}: cannot add device {}/{}/{} because a claim constraint would not be satisfied",
                           name.substr(name.find('/') + 1), pool.driver(), pool.name(), ref.device().name)};
  }
  if (choice.Select(*ref.segment, MaskOf(ref.position)).failed != 0)
    return choice.FaultOn(*ref.segment, ref.position, claim);
  return Fault{.text = fmt::format("pool {} is invalid: duplicate device name {}", pool.name(), pool.duplicate())};
}

std::vector<DeviceAllocation> NodeProblem::AllocationsOf(const Solution& solution, const ObjectMeta& node) const {
  std::vector<DeviceAllocation> allocations(demand_.claims.size());
  const Segment* reached = nullptr;
  for (const Pick& pick : solution.picks) {
    const Demand::Request& request = demand_.requests[pick.request];
    const DeviceChoice& choice = *request.choices[pick.choice].spec;
    const DeviceRef ref = DeviceOf(pick);
    const SliceDevice& device = ref.device();
    DeviceAllocation& allocation = allocations[request.claim];
    if (std::exchange(reached, ref.segment) != ref.segment || allocation.devices.empty() || device.binds_to_node)
      RequireReach(*ref.segment->reach, device.binds_to_node, node, allocation.nodes);
    AllocatedDevice& result = allocation.devices.emplace_back(
        AllocatedDevice{.request = choice.name,
                        .driver = ref.segment->pool->driver(),
                        .pool = ref.segment->pool->name(),
                        .device = device.name,
                        .admin_access = choice.admin_access,
                        .binding_conditions = device.binding_conditions,
                        .binding_failure_conditions = device.binding_failure_conditions});
    if (device.allows_multiple_allocations) result.share_id = NewShareId();
    if (!device.allows_multiple_allocations || choice.admin_access) continue;
    for (const Capacity& capacity : device.capacity)
      result.consumed_capacity[capacity.name] =
          capacity.ShareFor(choice.capacity.Find(capacity.name)).value_or(Quantity());
  }
  return allocations;
}

}  // namespace stowage::dra
