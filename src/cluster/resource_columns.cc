#include "cluster/resource_columns.h"

#include <algorithm>
#include <span>
#include <utility>

#include "base/text.h"

namespace stowage {
namespace {

// In the order of their ids.
constexpr std::string_view kStandardResources[] = {kPods, kCpu, kMemory, kEphemeralStorage};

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

// What a bound pod counts for in a score where its sidecars are no part of the sum: the larger of its containers'
// total and its largest init step. A step takes a default only if none of its containers names the resource.
ResourceList ScoredWithoutSidecars(const PodSpec& spec) {
  ResourceList most = PodRequests({.containers = spec.containers}, {.container_defaults = &ScoringDefaults()});
  ResourceList sidecars;
  for (const Container& container : spec.init_containers) {
    ResourceList step = sidecars;
    step.Add(container.Holds());
    if (container.sidecar) sidecars = step;
    step.FillFrom(ScoringDefaults());
    most.RaiseTo(step);
  }
  most.Add(spec.overhead);
  return most;
}

}  // namespace

ResourceColumns::ResourceColumns(const NodeTable& nodes, const Features& features)
    : nodes_(nodes), scores_placed_sidecars_(features.scores_placed_sidecars) {
  for (const std::string_view name : kStandardResources) {
    AddEmptyArrays(AddColumn(name));
    IdOf(name);
  }
  // One pass for all resources, since it mostly waits for the nodes' memory.
  for (const NodeId node : nodes.all()) {
    constexpr size_t kAhead = 4;
    if (const auto next = IdAt<NodeId>(Index(node) + kAhead); Index(next) < nodes.size()) {
      for (const ResourceList::Entry& entry : nodes[next].allocatable) Prefetch(&entry);
    }
    OnNodeChange(node, {});
  }
}

ResourceId ResourceColumns::IdOf(std::string_view name) const {
  const ResourceId id = Intern(name);
  columns_[id]->is_pinned_ = true;
  return id;
}

ResourceId ResourceColumns::Intern(std::string_view name) const {
  if (const ResourceId* known = FindOrNull(ids_, name)) return *known;
  const ResourceId id = AddColumn(name);
  if (nodes_with_.contains(name)) {
    MakeArrays(id);
  } else {
    columns_[id]->arrays_ = &Zeros();
  }
  return id;
}

ResourceId ResourceColumns::AddColumn(std::string_view name) const {
  const ResourceId id = ids_[std::string(name)] = id_pool_.Take();
  columns_.resize(id_pool_.end());
  ResourceColumn& column = *(columns_[id] = std::make_unique<ResourceColumn>());
  column.name_ = name;
  column.shortage_ = name == kPods ? "Too many pods" : "Insufficient " + column.name_;
  return id;
}

const ResourceArrays& ResourceColumns::Zeros() const {
  if (zeros_) return *zeros_;
  zeros_ = std::make_unique<ResourceArrays>();
  zeros_->Resize(nodes_.capacity());
  for (const NodeId node : nodes_.all()) zeros_->SetAllocatable(node, 0);
  return *zeros_;
}

ResourceArrays& ResourceColumns::AddEmptyArrays(ResourceId resource) const {
  ResourceColumn& column = *columns_[resource];
  ResourceArrays& arrays = *(column.own_arrays_ = std::make_unique<ResourceArrays>());
  column.arrays_ = &arrays;
  arrays.scorable = resource != ResourceId::kPods;
  arrays.Resize(nodes_.capacity());
  with_arrays_.push_back(resource);
  return arrays;
}

void ResourceColumns::MakeArrays(ResourceId resource) const {
  ResourceColumn& column = *columns_[resource];
  ResourceArrays& arrays = AddEmptyArrays(resource);
  for (const auto& [node, sums] : std::exchange(column.sums_without_arrays_, {})) arrays.sums[node] = sums;
  for (const NodeId node : nodes_.all()) arrays.SetAllocatable(node, nodes_[node].allocatable.Amount(column.name_));
}

void ResourceColumns::DropArrays(ResourceId resource) {
  ResourceColumn& column = *columns_[resource];
  for (const NodeId node : nodes_.all()) {
    const ResourceArrays::Sums& sums = column.own_arrays_->sums[node];
    if (sums.requested != 0) column.sums_without_arrays_[node] = {sums.requested, sums.scored};
  }
  column.own_arrays_.reset();
  column.arrays_ = &Zeros();
  std::erase(with_arrays_, resource);
}

void ResourceColumns::CountNode(const ResourceList& allocatable, int32_t delta) {
  for (const auto& [name, quantity] : allocatable) {
    if (quantity == Quantity() || Contains(kStandardResources, name)) continue;
    const int32_t count = nodes_with_[name] += delta;
    const ResourceId* id = FindOrNull(ids_, name);
    if (id && count > 0 && !columns_[*id]->own_arrays_) MakeArrays(*id);
    if (id && count == 0) DropArrays(*id);
    if (count == 0) nodes_with_.erase(name);
  }
}

PodResources ResourceColumns::ResourcesOf(const PodSpec& spec) const {
  // Most pods have one container and nothing else, and their requests need no adding up.
  const bool is_resizing = !spec.resize->stages.empty();
  const bool is_simple = spec.containers.size() == 1 && spec.init_containers.empty() && spec.overhead.empty() &&
                         spec.pod_requests.empty() && !is_resizing;
  const ResourceList summed = is_simple ? ResourceList() : PodRequests(spec);
  const ResourceList& requests = is_simple ? spec.containers[0].Holds() : summed;
  PodResources resources{.amounts = {{ResourceId::kPods, 1, 1, 1}, {ResourceId::kCpu}, {ResourceId::kMemory}}};
  for (const ResourceList::Entry& request : requests) {
    const int64_t amount = request.Amount();
    if (amount == 0) continue;
    const ResourceId resource = request.name == kCpu      ? ResourceId::kCpu
                                : request.name == kMemory ? ResourceId::kMemory
                                                          : Intern(request.name);
    if (resource == ResourceId::kPods) continue;
    (resource <= ResourceId::kMemory ? resources.amounts[Index(resource)] : resources.amounts.emplace_back()) = {
        resource, amount, amount, amount};
  }
  if (LeavesOutCpuOrMemory(spec) || !spec.pod_requests.empty() || is_resizing) {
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
  if (!scores_placed_sidecars_ && !spec.init_containers.empty()) {
    const ResourceList placed = ScoredWithoutSidecars(spec);
    for (const ResourceId resource : {ResourceId::kCpu, ResourceId::kMemory})
      resources.amounts[Index(resource)].scored_when_placed = placed.Amount((*this)[resource].name());
  }
  for (const PodResources::Amount& amount : resources.amounts) {
    resources.hash =
        MixHash(MixHash(resources.hash + Index(amount.resource), amount.requested), amount.scored_when_incoming);
  }
  return resources;
}

void ResourceColumns::OnNodeChange(NodeId node, const ResourceList& before) {
  const ResourceList& now = nodes_[node].allocatable;
  if (zeros_) {
    zeros_->Resize(nodes_.capacity());
    zeros_->SetAllocatable(node, 0);
  }
  for (const ResourceId id : with_arrays_) {
    ResourceColumn& column = *columns_[id];
    column.own_arrays_->Resize(nodes_.capacity());
    column.own_arrays_->SetAllocatable(node, now.Amount(column.name_));
  }
  CountNode(now, 1);
  CountNode(before, -1);
}

void ResourceColumns::Add(NodeId node, const PodResources& resources, int sign) {
  for (const PodResources::Amount& amount : resources.amounts) {
    ResourceColumn& column = *columns_[amount.resource];
    ResourceArrays* arrays = column.own_arrays_.get();
    ResourceArrays::Sums& sums = arrays ? arrays->sums[node] : column.sums_without_arrays_[node];
    sums.requested += __int128_t{amount.requested} * sign;
    sums.scored += __int128_t{amount.scored_when_placed} * sign;
    if (arrays) {
      arrays->UpdateViews(node);
    } else if (sums.requested == 0) {
      column.sums_without_arrays_.erase(node);
    }
  }
}

void ResourceColumns::Sweep(const FlatSet<ResourceId>& used) {
  boost::unordered::erase_if(ids_, [&](const auto& entry) {
    const ResourceId id = entry.second;
    if (columns_[id]->is_pinned_ || used.contains(id)) return false;
    std::erase(with_arrays_, id);
    columns_[id].reset();
    id_pool_.Release(id);
    ++generation_;
    return true;
  });
}

}  // namespace stowage
