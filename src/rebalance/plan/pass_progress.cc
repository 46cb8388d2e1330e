#include "rebalance/plan/pass_progress.h"

#include <algorithm>

namespace stowage {

PassProgress::PassProgress(const Cluster& cluster, const RecentActivity& recent) : cluster_(cluster) {
  MakeRoomForNodes();
  for (const auto& [names, nodes] :
       {std::pair(&recent.drained, &drained_earlier_), std::pair(&recent.filled, &filled_earlier_)}) {
    for (const std::string& name : *names) {
      if (const std::optional<NodeId> node = cluster.nodes().Find(name)) nodes->Add(*node);
    }
  }
}

void PassProgress::MakeRoomForNodes() {
  const size_t capacity = cluster_.nodes().capacity();
  if (nodes_.size() == capacity) return;
  nodes_.resize(capacity);
  node_versions_.resize(capacity);
  for (NodeMask* mask : {&drained_, &upcoming_, &filled_, &drained_earlier_, &filled_earlier_}) mask->Grow(capacity);
  for (auto& [strategy, mask] : drained_by_) mask.Grow(capacity);
}

void PassProgress::OnClusterChange() {
  MakeRoomForNodes();
  ++cluster_version_;
}

void PassProgress::OnNodeRemoval(NodeId node) {
  MakeRoomForNodes();
  nodes_[node] = {};
  drained_earlier_.Remove(node);
  filled_earlier_.Remove(node);
  UpdateMasks(node);
}

void PassProgress::UpdateMasks(NodeId node) {
  const auto mark = [&](NodeMask& mask, bool is_member) { is_member ? mask.Add(node) : mask.Remove(node); };
  const NodeMoves& moves = nodes_[node];
  mark(drained_, !moves.out.empty());
  mark(filled_, !moves.in.empty());
  mark(upcoming_, moves.upcoming > 0);
  for (auto& [strategy, mask] : drained_by_) mask.Remove(node);
  for (const Eviction& each : moves.out) drained_by_.try_emplace(each.strategy, nodes_.size()).first->second.Add(node);
  ++node_versions_[node];
}

void PassProgress::Append(Eviction eviction, std::string_view name, std::vector<Eviction> NodeMoves::* list) {
  MakeRoomForNodes();
  const std::optional<NodeId> node = cluster_.nodes().Find(name);
  if (!node) return;
  (nodes_[*node].*list).push_back(std::move(eviction));
  UpdateMasks(*node);
}

void PassProgress::Strike(const Move& move, std::string_view name, std::vector<Eviction> NodeMoves::* list) {
  MakeRoomForNodes();
  const std::optional<NodeId> node = cluster_.nodes().Find(name);
  if (!node) return;
  std::vector<Eviction>& evictions = nodes_[*node].*list;
  // A StatefulSet's pods keep their names, so an earlier eviction may have the same one.
  const auto latest = std::ranges::find(evictions.rbegin(), evictions.rend(), move.pod, &Eviction::pod);
  if (latest != evictions.rend()) evictions.erase(std::next(latest).base());
  UpdateMasks(*node);
}

void PassProgress::Count(const Move& move, int delta) {
  total_ += delta;
  by_namespace_[ObjectMeta::OfKey(move.pod).ns] += delta;
  by_workload_[move.workload] += delta;
}

void PassProgress::Add(const Move& move, std::optional<PodId> pod) {
  if (pod) evicted_[*pod] = move.uid;
  Count(move, 1);
  const Eviction eviction{move.pod, move.from, move.conditions.strategy};
  Append(eviction, move.from, &NodeMoves::out);
  Append(eviction, move.to, &NodeMoves::in);
}

void PassProgress::Remove(const Move& move, PodId pod) {
  evicted_.erase(pod);
  Count(move, -1);
  Strike(move, move.from, &NodeMoves::out);
  Strike(move, move.to, &NodeMoves::in);
}

void PassProgress::Redirect(const Move& move, std::string_view node) {
  Strike(move, move.to, &NodeMoves::in);
  Append({move.pod, move.from, move.conditions.strategy}, node, &NodeMoves::in);
}

void PassProgress::CountUpcoming(const Move& move, int delta) {
  MakeRoomForNodes();
  const std::optional<NodeId> node = cluster_.nodes().Find(move.from);
  if (!node) return;
  nodes_[*node].upcoming = std::max<int64_t>(0, nodes_[*node].upcoming + delta);
  UpdateMasks(*node);
}

bool PassProgress::WasEvicted(PodId pod) const {
  const std::string* uid = FindOrNull(evicted_, pod);
  return uid && *uid == cluster_.pod(pod).meta.uid;
}

}  // namespace stowage
