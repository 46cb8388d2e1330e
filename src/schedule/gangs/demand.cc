#include "schedule/gangs/demand.h"

#include <algorithm>
#include <map>
#include <utility>

#include "plugins/gangs/gang_scheduling.h"
#include "schedule/gangs/label_traits.h"

namespace stowage {
namespace {

Demand::Shape ShapeOf(const Scheduler& scheduler, PodId pod) {
  const PodClass& pod_class = scheduler.cluster().ClassOf(pod);
  const Framework& framework = *scheduler.ProfileOf(pod).framework;
  // The search keeps a gang in its domain by itself.
  return {.counted = framework.CountedResources(pod_class),
          .is_local = framework.PlacementScopeOf(pod_class, GangScheduling::kName) != PlacementScope::kAnyNode};
}

void AddShapes(const Scheduler& scheduler, std::span<const PodId> pods, const LabelTraits& traits, Demand::Part& part) {
  const Cluster& cluster = scheduler.cluster();
  Groups& index = cluster.index<Groups>();
  FlatMap<uint64_t, size_t> positions;
  const PodClass* previous = nullptr;
  std::optional<size_t> position;
  for (const PodId pod : pods) {
    if (const PodClass& member = cluster.ClassOf(pod); std::exchange(previous, &member) != &member) {
      const auto own = std::ranges::find(part.groups, index.Of(member));
      position.reset();
      if (own == part.groups.end()) continue;
      const auto group = static_cast<size_t>(own - part.groups.begin());
      const std::optional<size_t> role = index.RoleOf(**own, member);
      const uint64_t hash = MixHash(MixHash(MixHash(member.spec.hash(), member.annotations.hash()), traits.Of(member)),
                                    MixHash(group, role ? *role + 1 : 0));
      position = positions.try_emplace(hash, part.shapes.size()).first->second;
      if (position == part.shapes.size()) {
        Demand::Shape& shape = part.shapes.emplace_back(ShapeOf(scheduler, pod));
        shape.group = group;
        shape.role = role;
      }
    }
    if (position) part.shapes[*position].pods.push_back(pod);
  }
}

// Each request counts as a share of the largest for that resource.
void SortBySize(const Cluster& cluster, std::vector<Demand::Shape>& shapes) {
  if (shapes.size() < 2) return;
  const auto amounts_of = [&](const Demand::Shape& shape) -> auto& {
    return cluster.ClassOf(shape.pods[0]).resources.amounts;
  };
  std::map<ResourceId, int64_t> largest;
  for (const Demand::Shape& shape : shapes) {
    for (const PodResources::Amount& amount : amounts_of(shape))
      largest[amount.resource] = std::max({largest[amount.resource], amount.requested, int64_t{1}});
  }
  std::ranges::stable_sort(shapes, std::greater(), [&](const Demand::Shape& shape) {
    double size = 0;
    for (const PodResources::Amount& amount : amounts_of(shape))
      size += static_cast<double>(amount.requested) / static_cast<double>(largest[amount.resource]);
    return size;
  });
}

// Members that must be near each other go wherever the first does, so it should go where there is room for all.
std::string_view TopologyOfOwnAffinity(const Cluster& cluster, const Demand::Part& part) {
  for (const Demand::Shape& shape : part.shapes) {
    const PodClass& member = cluster.ClassOf(shape.pods[0]);
    for (const AffinityTerm& term : member.spec->affinity) {
      const auto is_selected = [&](const Demand::Shape& other) {
        return cluster.objects().Selects(term.pods, cluster.ClassOf(other.pods[0]).ns,
                                         cluster.ClassOf(other.pods[0]).labels);
      };
      if (term.kind == AffinityTerm::Kind::kRequired && std::ranges::any_of(part.shapes, is_selected))
        return term.topology_key;
    }
  }
  return {};
}

// Those with a topology come first, as they have the least choice.
std::vector<Demand::Part> PartsOf(std::span<const GroupPtr> groups) {
  std::vector<Demand::Part> parts;
  Demand::Part rest;
  for (const GroupPtr& group : groups) {
    const GroupRules& rules = group->rules;
    if (rules.required_topology.empty() && rules.preferred_topology.empty()) {
      rest.groups.push_back(group);
    } else {
      parts.push_back({{group}, {}, rules.required_topology, rules.preferred_topology});
    }
  }
  if (!rest.groups.empty()) parts.push_back(std::move(rest));
  return parts;
}

}  // namespace

Demand Demand::Of(const Scheduler& scheduler, const Gang& gang, std::span<const GroupPtr> groups,
                  std::span<const PodId> pods) {
  const Cluster& cluster = scheduler.cluster();
  Demand demand{.parts = PartsOf(groups), .gang_groups = gang.groups, .gang_topology = gang.required_topology};
  const LabelTraits traits(cluster, pods);
  for (Part& part : demand.parts) {
    AddShapes(scheduler, pods, traits, part);
    SortBySize(cluster, part.shapes);
    if (part.preferred_topology.empty()) part.preferred_topology = TopologyOfOwnAffinity(cluster, part);
    for (const Shape& shape : part.shapes) {
      demand.pods.insert(demand.pods.end(), shape.pods.begin(), shape.pods.end());
      demand.is_local = demand.is_local && shape.is_local;
    }
  }
  return demand;
}

Demand Demand::OfPod(const Scheduler& scheduler, PodId pod) {
  Shape shape = ShapeOf(scheduler, pod);
  shape.pods = {pod};
  return {.parts = {{.shapes = {shape}}}, .pods = {pod}, .is_local = shape.is_local};
}

int64_t CountUnplaced(const Cluster& cluster, const Demand::Shape& shape) {
  return std::ranges::count_if(shape.pods, [&](PodId pod) { return !cluster.NodeOf(pod); });
}

Needs Needs::ForMinimum(const Cluster& cluster, const Demand::Part& part) {
  if (part.groups.empty()) return ForAll(cluster, part);
  Needs needs;
  for (const GroupPtr& group : part.groups) {
    const Headcount count = Headcount::OfPlaced(cluster, *group);
    // A group with no minimum still needs a first member, to settle its domain.
    const bool is_unstarted =
        count.total() == 0 && std::ranges::count(part.shapes, needs.groups_.size(), &Demand::Shape::group) > 0;
    OfGroup& own = needs.groups_.emplace_back(OfGroup{.any_role = std::max(count.Missing(), is_unstarted ? 1 : 0)});
    needs.total_ += own.any_role;
    for (size_t role = 0; role < group->rules.roles.size(); ++role)
      own.any_role -= own.roles.emplace_back(count.MissingIn(role));
  }
  return needs;
}

Needs Needs::ForAll(const Cluster& cluster, const Demand::Part& part) {
  Needs needs;
  needs.groups_.resize(std::max<size_t>(part.groups.size(), 1));
  for (const Demand::Shape& shape : part.shapes) {
    const int64_t unplaced = CountUnplaced(cluster, shape);
    OfGroup& own = needs.groups_[shape.group];
    if (shape.role) own.roles.resize(std::max(own.roles.size(), *shape.role + 1));
    own.any_role += unplaced;
    needs.total_ += unplaced;
  }
  return needs;
}

bool Needs::Wants(const Demand::Shape& shape) const {
  const OfGroup& own = groups_[shape.group];
  return own.any_role > 0 || (shape.role && own.roles[*shape.role] > 0);
}

void Needs::Take(const Demand::Shape& shape) {
  OfGroup& own = groups_[shape.group];
  --(shape.role && own.roles[*shape.role] > 0 ? own.roles[*shape.role] : own.any_role);
  --total_;
}

bool Needs::AreMetBy(const Demand::Part& part, std::span<const int64_t> supply) const {
  Needs left = *this;
  for (size_t i = 0; i < supply.size(); ++i) {
    for (int64_t pods = supply[i]; pods > 0 && left.Wants(part.shapes[i]); --pods) left.Take(part.shapes[i]);
  }
  return left.total_ == 0;
}

}  // namespace stowage
