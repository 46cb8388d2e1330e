#include "cluster/resource_columns.h"

#include <algorithm>
#include <span>
#include <utility>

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

ResourceColumn::ResourceColumn(std::string_view name, size_t capacity)
    : name_(name), shortage_(name == kPods ? "Too many pods" : "Insufficient " + name_), scorable_(name != kPods) {
  Resize(capacity);
}

void ResourceColumn::Resize(size_t capacity) {
  sums_.resize(capacity);
  free_.resize(capacity);
  for (auto* view : {&capacity_, &reciprocal_, &requested_, &scored_}) view->resize(capacity);
  least_free_.resize(capacity / NodeMask::kWordBits);
  huge_.Grow(capacity);
  utilization_.Resize(capacity);
}

void ResourceColumn::SetAllocatable(NodeId node, const NodeTable& nodes) {
  if (sums_.size() < nodes.capacity()) Resize(nodes.capacity());
  const int64_t allocatable = nodes[node].allocatable.Amount(name_);
  sums_[node].allocatable = allocatable;
  capacity_[Index(node)] = static_cast<double>(allocatable);
  reciprocal_[Index(node)] = allocatable == 0 ? 0 : 1 / static_cast<double>(allocatable);
  allocatable >= kHugeCapacity ? huge_.Add(node) : huge_.Remove(node);
  utilization_.SetCapacity(node, capacity_);
  UpdateViews(node);
}

void ResourceColumn::Add(NodeId node, const PodResources::Amount& amount, int sign) {
  Sums& sums = sums_[node];
  sums.requested += __int128_t{amount.requested} * sign;
  sums.scored += __int128_t{amount.scored_when_placed} * sign;
  UpdateViews(node);
}

void ResourceColumn::UpdateViews(NodeId node) {
  const size_t word = Index(node) / NodeMask::kWordBits;
  const int64_t free = Allocatable(node) - Requested(node);
  const int64_t before = std::exchange(free_[Index(node)], free);
  if (free < least_free_[word]) {
    least_free_[word] = free;
  } else if (free > before && before == least_free_[word]) {
    least_free_[word] = std::ranges::min(std::span(free_).subspan(word * NodeMask::kWordBits, NodeMask::kWordBits));
  }
  if (!scorable_) return;
  const double requested = requested_[Index(node)] = static_cast<double>(Requested(node));
  const double scored = scored_[Index(node)] = static_cast<double>(Scored(node));
  utilization_.SetUse(node, requested * reciprocal_[Index(node)], scored * reciprocal_[Index(node)]);
}

ResourceColumns::ResourceColumns(const NodeTable& nodes) : nodes_(nodes) {
  for (const std::string_view name : {kPods, kCpu, kMemory, kEphemeralStorage}) AddColumn(name);
  for (const NodeId node : nodes.all()) OnNodeSet(node);
}

ResourceId ResourceColumns::AddColumn(std::string_view name) const {
  columns_.push_back(std::make_unique<ResourceColumn>(name, nodes_.capacity()));
  return ids_[std::string(name)] = IdAt<ResourceId>(columns_.size() - 1);
}

ResourceId ResourceColumns::IdOf(std::string_view name) const {
  if (name == kCpu) return ResourceId::kCpu;
  if (name == kMemory) return ResourceId::kMemory;
  if (const ResourceId* known = FindOrNull(ids_, name)) return *known;
  const ResourceId id = AddColumn(name);
  for (const NodeId node : nodes_.all()) columns_[id]->SetAllocatable(node, nodes_);
  return id;
}

PodResources ResourceColumns::ResourcesOf(const PodSpec& spec) const {
  // Most pods have one container and nothing else, and their requests need no adding up.
  const bool is_simple =
      spec.containers.size() == 1 && spec.init_containers.empty() && spec.overhead.empty() && spec.pod_requests.empty();
  const ResourceList summed = is_simple ? ResourceList() : PodRequests(spec);
  const ResourceList& requests = is_simple ? spec.containers[0].Holds() : summed;
  PodResources resources{.amounts = {{ResourceId::kPods, 1, 1, 1}, {ResourceId::kCpu}, {ResourceId::kMemory}}};
  for (const ResourceList::Entry& request : requests) {
    const int64_t amount = request.Amount();
    if (amount == 0) continue;
    const ResourceId resource = IdOf(request.name);
    if (resource == ResourceId::kPods) continue;
    (resource <= ResourceId::kMemory ? resources.amounts[Index(resource)] : resources.amounts.emplace_back()) = {
        resource, amount, amount, amount};
  }
  if (LeavesOutCpuOrMemory(spec) || !spec.pod_requests.empty()) {
    const ResourceList defaulted = PodRequests(spec, {.container_defaults = &ScoringDefaults()});
    // Kubernetes 1.34 scores an incoming pod by its containers alone, even where it has pod-level requests.
    const ResourceList incoming = PodRequests(spec, {.container_defaults = &ScoringDefaults(), .pod_level = false});
    for (const ResourceId resource : {ResourceId::kCpu, ResourceId::kMemory}) {
      const std::string& name = (*this)[resource].name();
      PodResources::Amount& amount = resources.amounts[Index(resource)];
      if (spec.pod_requests.empty() || !requests.Has(name)) amount.scored_when_placed = defaulted.Amount(name);
      amount.scored_when_incoming = incoming.Amount(name);
    }
  }
  for (const PodResources::Amount& amount : resources.amounts) {
    resources.hash =
        MixHash(MixHash(resources.hash + Index(amount.resource), amount.requested), amount.scored_when_incoming);
  }
  return resources;
}

void ResourceColumns::OnNodeSet(NodeId node) {
  for (const auto& column : columns_) column->SetAllocatable(node, nodes_);
}

void ResourceColumns::Add(NodeId node, const PodResources& resources, int sign) {
  for (const PodResources::Amount& amount : resources.amounts) columns_[amount.resource]->Add(node, amount, sign);
}

}  // namespace stowage
