#include "schedule/gangs/placer.h"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "schedule/gangs/domain_loads.h"
#include "schedule/gangs/member_search.h"

namespace stowage {
namespace {

// No fewer than the members of each shape that a region can take, by arithmetic.
class RoomBound {
 public:
  RoomBound(Scheduler& scheduler, const Demand::Part& part, const NodeMask& nodes)
      : cluster_(scheduler.cluster()), part_(part), supply_(part.shapes.size()) {
    for (const Demand::Shape& shape : part.shapes) {
      unplaced_.push_back(CountUnplaced(cluster_, shape));
      NodeMask& open = open_.emplace_back(nodes);
      const auto pod = std::ranges::find_if(shape.pods, [&](PodId each) { return !cluster_.NodeOf(each); });
      if (shape.is_local && pod != shape.pods.end()) scheduler.FindNodesThatFit(*pod, open);
    }
  }

  // By shape. Valid until the next call.
  std::span<const int64_t> In(const NodeMask& region) {
    for (size_t i = 0; i < supply_.size(); ++i) {
      supply_[i] = 0;
      if (!region.Intersects(open_[i])) continue;
      for (const NodeId node : region) {
        if (open_[i].Has(node)) supply_[i] += CountOn(node, part_.shapes[i], unplaced_[i] - supply_[i]);
        if (supply_[i] == unplaced_[i]) break;
      }
    }
    return supply_;
  }

  std::vector<DomainLoads::Request> Requests() const {
    std::vector<DomainLoads::Request> requests;
    for (size_t i = 0; i < unplaced_.size(); ++i) {
      for (const PodResources::Amount& amount : cluster_.ClassOf(part_.shapes[i].pods[0]).resources.amounts) {
        if (amount.resource == ResourceId::kPods || amount.requested == 0) continue;
        auto sum = std::ranges::find(requests, amount.resource, &DomainLoads::Request::first);
        if (sum == requests.end()) sum = requests.emplace(sum, amount.resource, 0);
        sum->second += static_cast<double>(amount.requested) * static_cast<double>(unplaced_[i]);
      }
    }
    return requests;
  }

 private:
  int64_t CountOn(NodeId node, const Demand::Shape& shape, int64_t most) const {
    for (const PodResources::Amount& amount : shape.counted) {
      if (amount.requested > 0)
        most = std::clamp<int64_t>(cluster_.resources()[amount.resource].Free(node) / amount.requested, 0, most);
    }
    return most;
  }

  const Cluster& cluster_;
  const Demand::Part& part_;
  std::vector<int64_t> unplaced_;
  std::vector<NodeMask> open_;
  std::vector<int64_t> supply_;
};

}  // namespace

NodeMask Placer::OpenNodes(const Part& part, bool keeps_preference) const {
  NodeMask nodes = nodes_;
  if (!demand_.gang_topology.empty()) KeepDomainOfMembers(cluster_, demand_.gang_groups, demand_.gang_topology, nodes);
  if (!part.required_topology.empty()) KeepDomainOfMembers(cluster_, part.groups, part.required_topology, nodes);
  if (keeps_preference) KeepDomainOfMembers(cluster_, part.groups, part.preferred_topology, nodes);
  return nodes;
}

bool Placer::VisitRegions(const Part& part, const RegionQuery& query, const Visit& visit) {
  const NodeMask open = OpenNodes(part, query.keeps_preference);
  const std::string& required = part.required_topology.empty() ? demand_.gang_topology : part.required_topology;
  const std::string& key = query.keeps_preference ? part.preferred_topology : required;
  if (key.empty()) return visit(open);

  const Topology& topology = cluster_.nodes().TopologyOf(key);
  NodeMask region;
  const auto select = [&](Domain domain) -> const NodeMask& {
    region.Reset(open.capacity());
    topology.AddNodesOf(domain, region);
    region &= open;
    // Nothing makes labels nest, so a rack may reach into two zones.
    for (const std::string* outer_key : {&part.required_topology, &demand_.gang_topology}) {
      if (outer_key == &key || outer_key->empty() || region.None()) continue;
      const Topology& outer = cluster_.nodes().TopologyOf(*outer_key);
      NodeMask within = cluster_.nodes().None();
      outer.SetNodesInDomainOf(*region.begin(), true, within);
      region &= within;
    }
    return region;
  };
  RoomBound room(scheduler_, part, open);
  std::vector<std::pair<int64_t, Domain>> by_room;
  for (const Domain domain : cluster_.index<DomainLoads>().FullestFirst(key, room.Requests())) {
    const std::span<const int64_t> supply = room.In(select(domain));
    const int64_t members = std::reduce(supply.begin(), supply.end());
    if (query.needs ? members < query.needs->total() || !query.needs->AreMetBy(part, supply) : members == 0) continue;
    if (query.roomiest_first) {
      by_room.emplace_back(members, domain);
    } else if (visit(region)) {
      return true;
    }
  }
  std::ranges::stable_sort(by_room, std::greater(), &std::pair<int64_t, Domain>::first);
  return std::ranges::any_of(by_room, [&](const auto& each) { return visit(select(each.second)); });
}

bool Placer::PlaceParts(std::span<const Part> parts, bool wants_most) {
  if (parts.empty()) return true;
  const Part& part = parts[0];
  const Needs minimum = Needs::ForMinimum(cluster_, part);
  if (minimum.total() == 0) return PlaceParts(parts.subspan(1), wants_most);
  const Needs all = Needs::ForAll(cluster_, part);
  const bool has_extras = wants_most && all.total() > minimum.total();
  MemberSearch search(scheduler_, part, steps_);
  const auto meet = [&](const Needs& needs, bool keeps_preference, bool roomiest_first) {
    return VisitRegions(part, {keeps_preference, roomiest_first, &needs}, [&](const NodeMask& region) {
      Trial attempt(cluster_);
      if (retreats_ < 0 || !search.Meet(attempt, region, needs)) return false;
      const bool is_met = PlaceParts(parts.subspan(1), wants_most);
      if (is_met) attempt.Commit();
      retreats_ -= is_met ? 0 : 1;
      return is_met;
    });
  };
  for (const bool keeps_preference : {true, false}) {
    if (keeps_preference && part.preferred_topology.empty()) continue;
    // Unlike members may all fit only if they are packed together.
    if (has_extras && part.shapes.size() > 1 && parts.size() == 1 && meet(all, keeps_preference, false)) return true;
    if (meet(minimum, keeps_preference, has_extras)) return true;
  }
  return false;
}

bool Placer::Place(Trial& trial, bool wants_most) {
  constexpr int64_t kMostRetreats = 256;
  Trial attempt(trial.cluster());
  if (!demand_.nominations.empty()) {
    PlaceAt(attempt, demand_.nominations);
    if (!HasMinimum()) attempt.Rollback();
  }
  retreats_ = kMostRetreats;
  if (!PlaceParts(demand_.parts, wants_most)) return false;
  attempt.Commit();
  return true;
}

bool Placer::PlaceMost(Trial& trial) {
  if (!Place(trial, true)) return false;
  PlaceRest(trial);
  return true;
}

void Placer::PlaceRest(Trial& trial) {
  if (std::ranges::all_of(demand_.pods, [&](PodId pod) { return cluster_.NodeOf(pod).has_value(); })) return;
  PlaceAt(trial, demand_.nominations);
  for (const Part& part : demand_.parts) {
    Needs rest = Needs::ForAll(cluster_, part);
    MemberSearch search(scheduler_, part, steps_);
    if (!part.preferred_topology.empty()) search.Approach(trial, OpenNodes(part, true), rest);
    search.Approach(trial, OpenNodes(part, false), rest);
  }
}

void Placer::PlaceNearest(Trial& trial) {
  for (const Part& part : demand_.parts) {
    Needs needs = Needs::ForMinimum(cluster_, part);
    MemberSearch search(scheduler_, part, steps_);
    VisitRegions(part, {.roomiest_first = true}, [&](const NodeMask& region) {
      const int64_t before = needs.total();
      search.Approach(trial, region, needs);
      return needs.total() < before;
    });
  }
}

void Placer::PlaceAt(Trial& trial, const FlatMap<PodId, NodeId>& sites) {
  for (bool may_go_on = !sites.empty(); std::exchange(may_go_on, false);) {
    for (const Part& part : demand_.parts) {
      for (const Demand::Shape& shape : part.shapes) {
        for (const PodId pod : shape.pods) {
          const NodeId* site = FindOrNull(sites, pod);
          if (!site || cluster_.NodeOf(pod)) continue;
          NodeMask node = OpenNodes(part, false) & cluster_.nodes().Only(*site);
          scheduler_.FindNodesThatFit(pod, node);
          if (node.None()) continue;
          scheduler_.Place(trial, pod, *site);
          may_go_on = !demand_.is_local;
        }
      }
    }
  }
}

bool Placer::HasMinimum() const {
  return std::ranges::all_of(demand_.parts,
                             [&](const Part& part) { return Needs::ForMinimum(cluster_, part).total() == 0; });
}

}  // namespace stowage
