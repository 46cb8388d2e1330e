#include "rebalance/optimize/compact_model.h"

#include <algorithm>
#include <numeric>

#include "cluster/pod_counts.h"
#include "plugins/devices/gpus/gpu_index.h"
#include "rebalance/optimize/compact_rules.h"
#include "rebalance/optimize/device_counts.h"

namespace stowage {
namespace {

using search::ShapeId;

// One resource of the compact model, in the scheduler's units.
struct ExactResource {
  std::optional<ResourceId> id;  // Absent for one that no column holds, which has `free` instead.
  IdVector<ShapeId, int64_t> needs;
  IdVector<NodeId, int64_t> free;
};

const Framework& FrameworkOf(const Scheduler& scheduler, const PodClass& pod) {
  return *scheduler.profiles().Find(pod.spec->scheduler_name)->framework;
}

// The percent of GPU cards, where pods share them.
std::optional<ExactResource> CardShares(const Scheduler& scheduler, const IdVector<ShapeId, const PodClass*>& classes) {
  const Cluster& cluster = scheduler.cluster();
  ExactResource cards;
  bool shares_cards = false;
  for (const PodClass* pod : classes) {
    const GpuRequest request = GpuRequestOf(pod->resources, cluster.resources());
    cards.needs.push_back(request.percent);
    shares_cards =
        shares_cards || (request && !request.plain && FrameworkOf(scheduler, *pod).RunsFilter("DeviceShare"));
  }
  if (!shares_cards) return std::nullopt;
  auto& gpus = cluster.index<GpuIndex>();
  gpus.CatchUp();
  cards.free.resize(cluster.nodes().capacity());
  for (const NodeId node : cluster.nodes().all()) cards.free[node] = gpus.RoomOn(node).total_percent;
  return cards;
}

std::optional<ExactResource> WholeDevices(const Cluster& cluster, const IdVector<ShapeId, const PodClass*>& classes,
                                          const search::Problem& problem) {
  constexpr int64_t kPlenty = 10'000;
  ExactResource devices;
  std::vector<bool> is_counted;
  for (const PodClass* pod : classes) {
    const std::optional<int64_t> taken = DevicesTakenBy(cluster, *pod);
    devices.needs.push_back(taken.value_or(0));
    is_counted.push_back(taken.has_value());
  }
  if (std::ranges::all_of(devices.needs, [](int64_t need) { return need == 0; })) return std::nullopt;
  for (const std::optional<int64_t>& free : FreeDevices(cluster)) {
    const bool may_free_more =
        std::ranges::any_of(problem.nodes[IdAt<NodeId>(devices.free.size())].movable,
                            [&](const search::Replicas& each) { return !is_counted[Index(each.shape)]; });
    devices.free.push_back(free && !may_free_more ? *free : kPlenty);
  }
  return devices;
}

// As many as the compact model has room for. The rest are left to the replay.
std::vector<ExactResource> RequestedResources(const Scheduler& scheduler,
                                              const IdVector<ShapeId, const PodClass*>& classes,
                                              const search::Problem& problem) {
  std::vector<ExactResource> resources;
  if (auto cards = CardShares(scheduler, classes)) resources.push_back(std::move(*cards));
  if (auto devices = WholeDevices(scheduler.cluster(), classes, problem)) resources.push_back(std::move(*devices));
  for (size_t i = 0; i < classes.size(); ++i) {
    const auto shape = IdAt<ShapeId>(i);
    for (const PodResources::Amount& amount :
         FrameworkOf(scheduler, *classes[shape]).CountedResources(*classes[shape])) {
      auto found = std::ranges::find(resources, amount.resource, &ExactResource::id);
      if (found == resources.end()) {
        if (resources.size() == search::Amounts::kResources || IsBackedByDevices(scheduler.cluster(), amount.resource))
          continue;
        found = resources.insert(found, {amount.resource, IdVector<ShapeId, int64_t>(classes.size())});
      }
      found->needs[shape] = amount.requested;
    }
  }
  return resources;
}

int64_t DivideRoundingUp(int64_t amount, int64_t unit) { return amount / unit + (amount % unit > 0 ? 1 : 0); }

}  // namespace

CompactModel::CompactModel(const Goal& goal, MovePlanner& planner, const Question& question, const Lessons& lessons)
    : scheduler_(goal.pass().scheduler()), cluster_(scheduler_.cluster()), movable_(cluster_.nodes().capacity()) {
  const std::vector<PodId> pods = cluster_.AllPods();
  shape_of_.resize(pods.empty() ? 0 : Index(pods.back()) + 1);
  problem_.max_moves = question.max_moves;
  problem_.nodes.resize(cluster_.nodes().capacity());
  FindShapes(goal, planner, lessons);
  FlatMap<ClassId, ShapeId> pending;
  for (const PodId pod : question.pending) {
    const auto [entry, is_new] = pending.try_emplace(cluster_.ClassOf(pod).id);
    if (is_new) entry->second = AddShape({pod});
    shape_of_[pod] = entry->second;
  }
  FindAllowedNodes(goal.pass().nodes() - MeasureRoom(question.headroom), lessons);
}

ShapeId CompactModel::AddShape(Newcomer newcomer) {
  problem_.shapes.push_back({.is_pending = !newcomer.replacement});
  classes_.push_back(newcomer.replacement ? &cluster_.ClassFor(newcomer.replacement->pod)
                                          : &cluster_.ClassOf(newcomer.example));
  newcomers_.push_back(std::move(newcomer));
  return IdAt<ShapeId>(newcomers_.size() - 1);
}

void CompactModel::FindShapes(const Goal& goal, MovePlanner& planner, const Lessons& lessons) {
  const Pass& pass = goal.pass();
  FlatMap<ClassId, OrRefusal<ShapeId>> shapes;
  const auto shape_for = [&](PodId pod, NodeId node) -> OrRefusal<ShapeId> {
    if (!pass.IsCandidate(pod)) return tl::unexpected<std::string>("it is only just being placed there");
    if (!cluster_.nodes().ready().Has(node)) return tl::unexpected<std::string>("its node is not ready");
    if (!pass.nodes().Has(node)) return tl::unexpected<std::string>("its node is outside the policy's nodeSelector");
    if (const std::string* why = FindOrNull(lessons.staying, pod)) return tl::unexpected(*why);
    if (auto why = planner.limits().WhyImmovable(goal.context().evictor, pod)) return tl::unexpected(std::move(*why));
    if (const auto* known = FindOrNull(shapes, cluster_.ClassOf(pod).id)) return *known;
    OrRefusal<Replacement> replacement = planner.verifier().ReplacementFor(pod);
    const OrRefusal<ShapeId> shape = replacement ? OrRefusal<ShapeId>(AddShape({pod, std::move(*replacement)}))
                                                 : tl::unexpected(std::move(replacement.error()));
    return shapes.emplace(cluster_.ClassOf(pod).id, shape).first->second;
  };
  for (const NodeId node : cluster_.nodes().all()) {
    // Trials leave a node's pods in any order.
    std::vector<PodId> pods(cluster_.PodsOn(node).begin(), cluster_.PodsOn(node).end());
    std::ranges::sort(pods);
    std::vector<search::Replicas>& replicas = problem_.nodes[node].movable;
    for (const PodId pod : pods) {
      if (!KeepsNodeInUse(cluster_.pod(pod))) continue;
      const OrRefusal<ShapeId> shape = shape_for(pod, node);
      if (!shape) {
        if (!held_.contains(node))
          held_[node] = fmt::format("{} stays: {}", cluster_.pod(pod).meta.Key(), shape.error());
        continue;
      }
      shape_of_[pod] = *shape;
      movable_[node].push_back(pod);
      const auto found = std::ranges::find(replicas, *shape, &search::Replicas::shape);
      ++(found == replicas.end() ? replicas.emplace_back(search::Replicas{*shape}) : *found).count;
    }
  }
}

NodeMask CompactModel::MeasureRoom(int32_t headroom) {
  NodeMask overfull = cluster_.nodes().None();
  size_t lane = 0;
  for (const auto& [id, needs, free] : RequestedResources(scheduler_, classes_, problem_)) {
    const bool keeps_headroom = id == ResourceId::kCpu || id == ResourceId::kMemory;
    IdVector<NodeId, int64_t> spare(problem_.nodes.size());
    double largest = 0;
    for (const NodeId node : cluster_.nodes().all()) {
      spare[node] = id ? cluster_.resources()[*id].Free(node) : free[node];
      if (spare[node] >= 0 && keeps_headroom) spare[node] -= HeadroomOn(cluster_.resources()[*id], node, headroom);
      if (spare[node] < 0) overfull.Add(node);
      spare[node] = std::max<int64_t>(0, spare[node]);
      auto room = static_cast<double>(spare[node]);
      for (const auto& [shape, count] : problem_.nodes[node].movable) room += static_cast<double>(needs[shape]) * count;
      largest = std::max(largest, room);
    }
    // The largest unit that measures every request exactly, unless the largest node would then have too many of them.
    int64_t unit = 0;
    for (const int64_t need : needs) unit = std::gcd(unit, need);
    unit = std::max(unit, static_cast<int64_t>(largest / search::Amounts::kLargest) + 1);

    for (size_t i = 0; i < needs.size(); ++i) {
      const auto units = static_cast<float>(DivideRoundingUp(needs[IdAt<ShapeId>(i)], unit));
      problem_.shapes[IdAt<ShapeId>(i)].need.Set(lane, std::min(units, 2 * search::Amounts::kLargest));
    }
    for (const NodeId node : cluster_.nodes().all()) {
      const int64_t whole_units = spare[node] / unit;
      auto room = static_cast<float>(whole_units);
      for (const auto& [shape, count] : problem_.nodes[node].movable)
        room += problem_.shapes[shape].need[lane] * static_cast<float>(count);
      problem_.nodes[node].room.Set(lane, room);
    }
    ++lane;
  }
  return overfull;
}

NodeMask CompactModel::AllowedByAffinity(ShapeId shape) const {
  const Newcomer& newcomer = newcomers_[shape];
  NodeMask allowed = cluster_.nodes().all();
  if (classes_[shape]->spec->affinity.empty()) return allowed;
  Trial trial(cluster_);
  if (newcomer.replacement && newcomer.replacement->waits_for_old_pod) trial.Unplace(newcomer.example);
  NodeMask occupied = cluster_.nodes().None();
  for (const AffinityTerm& term : classes_[shape]->spec->affinity) {
    const bool attracts = term.kind == AffinityTerm::Kind::kRequired;
    if (!attracts && (term.kind != AffinityTerm::Kind::kRequiredAnti || term.topology_key == kHostnameLabel)) continue;
    cluster_.counts().NetMatching(term.pods, cluster_.nodes().TopologyOf(term.topology_key)).GetOccupied(occupied);
    if (!attracts) allowed -= occupied;
    if (attracts && occupied.Any()) allowed &= occupied;
  }
  return allowed;
}

uint32_t CompactModel::AddNodeSet(NodeMask nodes) {
  const auto [entry, is_new] = node_sets_.try_emplace(nodes, static_cast<uint32_t>(node_sets_.size()));
  if (is_new) problem_.node_sets.push_back(std::move(nodes));
  return entry->second;
}

void CompactModel::FindAllowedNodes(const NodeMask& open, const Lessons& lessons) {
  for (size_t i = 0; i < newcomers_.size(); ++i) {
    const auto shape = IdAt<ShapeId>(i);
    NodeMask cautious = AllowedByAffinity(shape) & open;
    if (const NodeMask* barred = FindOrNull(lessons.barred, cluster_.ClassOf(newcomers_[shape].example).id))
      cautious -= *barred;
    problem_.shapes[shape].allowed = AddNodeSet(std::move(cautious));
  }

  Trial emptied(cluster_);
  for (const std::vector<PodId>& pods : movable_) {
    for (const PodId pod : pods) emptied.Unplace(pod);
  }
  for (size_t i = 0; i < newcomers_.size(); ++i) {
    const auto shape = IdAt<ShapeId>(i);
    const Newcomer& newcomer = newcomers_[shape];
    Trial trial(cluster_);
    const Diagnosis diagnosis =
        scheduler_.Diagnose(newcomer.replacement ? AddReplacement(trial, *newcomer.replacement) : newcomer.example);
    NodeMask possible = diagnosis.pre_filter_message ? cluster_.nodes().None() : cluster_.nodes().ready();
    for (const Rejection& rejection : diagnosis.rejections) {
      if (!rejection.PodAdditionMayResolve()) possible -= rejection.nodes;
    }
    uint32_t& allowed = problem_.shapes[shape].allowed;
    allowed = AddNodeSet(possible & problem_.node_sets[allowed]);
    possible_.push_back(AddNodeSet(std::move(possible)));
    takes_precautions_ = takes_precautions_ || allowed != possible_.back();
  }
  AddCompactRules(scheduler_, classes_, problem_);
}

search::Problem CompactModel::WithoutPrecautions() const {
  search::Problem problem = problem_;
  for (size_t i = 0; i < possible_.size(); ++i) problem.shapes[IdAt<ShapeId>(i)].allowed = possible_[IdAt<ShapeId>(i)];
  return problem;
}

std::optional<std::string> CompactModel::WhyNeverEmpty(NodeId node) const {
  if (const std::string* why = FindOrNull(held_, node)) return *why;
  const NodeMask own = cluster_.nodes().Only(node);
  for (const PodId pod : movable_[node]) {
    if (PossibleFor(pod).IsSubsetOf(own))
      return cluster_.pod(pod).meta.Key() + " stays: no other node could take it, even if its pods made way";
  }
  return std::nullopt;
}

std::vector<WantedMove> CompactModel::MovesOf(std::span<const search::Step> steps) const {
  IdVector<NodeId, std::vector<PodId>> left = movable_;
  std::vector<WantedMove> moves;
  for (const search::Step& step : steps) {
    if (step.from == search::kNowhere) continue;
    const auto pod = std::ranges::find_if(left[step.from], [&](PodId each) { return shape_of_[each] == step.shape; });
    moves.push_back({*pod, step.to});
    left[step.from].erase(pod);
  }
  return moves;
}

}  // namespace stowage
