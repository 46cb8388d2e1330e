#include "cluster/resource_columns.h"

#include <algorithm>

namespace stowage {
namespace {

const ResourceList& ScoringDefaults() {
  static const ResourceList defaults = [] {
    ResourceList list;
    list[kCpu] = Quantity::FromMillis(100);
    list[kMemory] = Quantity::FromUnits(int64_t{200} << 20);
    return list;
  }();
  return defaults;
}

bool LeavesOutCpuOrMemory(const PodSpec& spec) {
  const auto leaves_out = [](const Container& each) { return !each.Holds().Has(kCpu) || !each.Holds().Has(kMemory); };
  return std::ranges::any_of(spec.containers, leaves_out) || std::ranges::any_of(spec.init_containers, leaves_out);
}

}  // namespace

ResourceColumn::ResourceColumn(std::string_view name, const NodeTable& nodes)
    : name_(name), shortage_(name == kPods ? "Too many pods" : "Insufficient " + name_) {
  Resize(nodes.capacity());
  for (const NodeId node : nodes.all()) SetAllocatable(node, nodes);
}

void ResourceColumn::Resize(size_t capacity) {
  sums_.resize(capacity);
  free_.resize(capacity);
  for (auto* view : {&capacity_, &reciprocal_, &requested_, &scored_}) view->resize(capacity);
  huge_.Grow(capacity);
}

void ResourceColumn::SetAllocatable(NodeId node, const NodeTable& nodes) {
  if (sums_.size() < nodes.capacity()) Resize(nodes.capacity());
  const int64_t allocatable = nodes[node].allocatable.Amount(name_);
  sums_[node].allocatable = allocatable;
  free_[Index(node)] = allocatable - Requested(node);
  capacity_[Index(node)] = static_cast<double>(allocatable);
  reciprocal_[Index(node)] = allocatable == 0 ? 0 : 1 / static_cast<double>(allocatable);
  allocatable >= kHugeCapacity ? huge_.Add(node) : huge_.Remove(node);
}

void ResourceColumn::Add(NodeId node, const Demand::Amount& amount, int sign) {
  Sums& sums = sums_[node];
  sums.requested += __int128_t{amount.requested} * sign;
  sums.scored += __int128_t{amount.scored_when_placed} * sign;
  free_[Index(node)] = sums.allocatable - Requested(node);
  requested_[Index(node)] = static_cast<double>(Requested(node));
  scored_[Index(node)] = static_cast<double>(Scored(node));
}

ResourceColumns::ResourceColumns(const NodeTable& nodes) : nodes_(nodes) {
  for (const std::string_view name : {kPods, kCpu, kMemory, kEphemeralStorage}) IdOf(name);
}

ResourceId ResourceColumns::IdOf(std::string_view name) const {
  if (const ResourceId* known = FindOrNull(ids_, name)) return *known;
  columns_.push_back(std::make_unique<ResourceColumn>(name, nodes_));
  return ids_[std::string(name)] = IdAt<ResourceId>(columns_.size() - 1);
}

Demand ResourceColumns::DemandOf(const PodSpec& spec) const {
  const ResourceList requests = PodRequests(spec);
  Demand demand{.amounts = {{ResourceId::kPods, 1, 1, 1}, {ResourceId::kCpu}, {ResourceId::kMemory}}};
  for (const ResourceList::Entry& request : requests) {
    const int64_t amount = request.Amount();
    if (amount == 0) continue;
    const ResourceId resource = IdOf(request.name);
    if (resource == ResourceId::kPods) continue;
    (resource <= ResourceId::kMemory ? demand.amounts[Index(resource)] : demand.amounts.emplace_back()) = {
        resource, amount, amount, amount};
  }
  if (LeavesOutCpuOrMemory(spec) || !spec.pod_requests.empty()) {
    const ResourceList defaulted = PodRequests(spec, {.container_defaults = &ScoringDefaults()});
    // Kubernetes 1.34 scores an incoming pod by its containers alone, even where it has pod-level requests.
    const ResourceList incoming = PodRequests(spec, {.container_defaults = &ScoringDefaults(), .pod_level = false});
    for (const ResourceId resource : {ResourceId::kCpu, ResourceId::kMemory}) {
      const std::string& name = (*this)[resource].name();
      Demand::Amount& amount = demand.amounts[Index(resource)];
      if (spec.pod_requests.empty() || !requests.Has(name)) amount.scored_when_placed = defaulted.Amount(name);
      amount.scored_when_incoming = incoming.Amount(name);
    }
  }
  for (const Demand::Amount& amount : demand.amounts) {
    demand.hash = MixHash(MixHash(demand.hash + Index(amount.resource), amount.requested), amount.scored_when_incoming);
  }
  return demand;
}

void ResourceColumns::OnNodeSet(NodeId node) {
  for (const auto& column : columns_) column->SetAllocatable(node, nodes_);
}

void ResourceColumns::Add(NodeId node, const Demand& demand, int sign) {
  for (const Demand::Amount& amount : demand.amounts) columns_[amount.resource]->Add(node, amount, sign);
}

}  // namespace stowage
