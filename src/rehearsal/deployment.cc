// The Deployment controller: moves replicas from its old ReplicaSets to the one that has its template.

#include <algorithm>
#include <cmath>

#include "base/hash.h"
#include "rehearsal/controllers.h"
#include "rehearsal/creation.h"

namespace stowage {
namespace {

bool IsRolling(const Workload& deployment) { return deployment.strategy.type == UpdateStrategy::Type::kRollingUpdate; }

int64_t SurgeOf(const Workload& deployment) {
  return IsRolling(deployment) ? deployment.strategy.max_surge.Of(deployment.replicas) : 0;
}

int64_t UnavailableOf(const Workload& deployment) {
  const int64_t unavailable = deployment.strategy.max_unavailable.RoundedDownOf(deployment.replicas);
  return std::min<int64_t>(deployment.replicas, unavailable == 0 && SurgeOf(deployment) == 0 ? 1 : unavailable);
}

class DeploymentSync {
 public:
  DeploymentSync(Rehearsal& rehearsal, OwnerId id)
      : rehearsal_(rehearsal),
        id_(id),
        owner_(rehearsal.Edit(id)),
        spec_(*owner_.workload),
        new_(NewReplicaSetOf(rehearsal, id)) {}

  void Run() {
    // The real controller would have made that ReplicaSet already, so the input does not show what it did.
    if (!owner_.is_released && !new_) return;
    if (owner_.is_released && (spec_.strategy.paused || owner_.wanted != spec_.replicas)) Scale();
    if (spec_.strategy.paused) return;
    if (IsRolling(spec_)) {
      if (MakeNewReplicaSet()) RollOnce();
      return;
    }
    for (const OwnerId old : OldReplicaSets()) SetWanted(old, 0);
    const auto has_pods = [&](OwnerId old) { return Of(old).totals.active + Of(old).totals.terminating > 0; };
    if (std::ranges::none_of(OldReplicaSets(), has_pods) && MakeNewReplicaSet()) SetWanted(*new_, spec_.replicas);
  }

 private:
  const Owner& Of(OwnerId replica_set) const { return rehearsal_.owner(replica_set); }

  std::vector<OwnerId> OldReplicaSets() const {
    std::vector<OwnerId> old = owner_.children;
    std::erase(old, new_);
    return old;
  }

  int64_t TotalWanted() const {
    int64_t total = 0;
    for (const OwnerId each : owner_.children) total += Of(each).wanted;
    return total;
  }

  void SetWanted(OwnerId replica_set, int64_t wanted) {
    if (Of(replica_set).wanted == wanted) return;
    rehearsal_.Edit(replica_set).wanted = static_cast<int32_t>(wanted);
    SyncReplicaSet(rehearsal_, replica_set);
    rehearsal_.Wake(id_);
  }

  // A new count is met before the rollout goes on, by the ReplicaSets that have pods.
  void Scale() {
    const int64_t most_before = owner_.wanted + (owner_.stored ? SurgeOf(*owner_.stored) : 0);
    const bool is_new_count = std::exchange(owner_.wanted, spec_.replicas) != spec_.replicas;
    std::vector<OwnerId> active = owner_.children;
    std::erase_if(active, [&](OwnerId each) { return Of(each).wanted == 0; });
    if (active.empty() && spec_.strategy.paused && !owner_.children.empty())
      active = {new_.value_or(owner_.children.back())};
    if (active.size() == 1) return SetWanted(active[0], spec_.replicas);
    if (new_ && Of(*new_).wanted == spec_.replicas && Of(*new_).totals.available == spec_.replicas) {
      for (const OwnerId old : OldReplicaSets()) SetWanted(old, 0);
    } else if (is_new_count && IsRolling(spec_) && !active.empty()) {
      ScaleInProportion(std::move(active), most_before);
    }
  }

  void ScaleInProportion(std::vector<OwnerId> active, int64_t most_before) {
    const int64_t most = spec_.replicas == 0 ? 0 : spec_.replicas + SurgeOf(spec_);
    int64_t left = most - TotalWanted();
    if (left == 0) return;
    // The largest goes first. Of equals, the newer gains first and the older loses first.
    const bool grows = left > 0;
    if (grows) std::ranges::reverse(active);
    std::ranges::stable_sort(active, std::greater(), [&](OwnerId each) { return Of(each).wanted; });
    const double ratio = static_cast<double>(most) / static_cast<double>(std::max<int64_t>(1, most_before));
    std::vector<int64_t> sizes;
    for (const OwnerId each : active) {
      const int64_t share = std::llround(Of(each).wanted * ratio) - Of(each).wanted;
      const int64_t change = left == 0 ? 0 : grows ? std::min(share, left) : std::max(share, left);
      sizes.push_back(Of(each).wanted + change);
      left -= change;
    }
    sizes[0] = std::max<int64_t>(0, sizes[0] + left);
    for (size_t i = 0; i < active.size(); ++i) SetWanted(active[i], sizes[i]);
  }

  bool MakeNewReplicaSet() {
    if (new_) return true;
    owner_.obstacle = AdmitWorkload(rehearsal_, owner_.ns, "ReplicaSet");
    if (owner_.obstacle) return false;
    const std::string hash =
        fmt::format("{:08x}", MixHash(spec_.digest.hash, HashText(spec_.digest.restarted_at)) >> 32U);
    Workload replica_set{.meta = {.ns = owner_.ns, .name = owner_.name + "-" + hash},
                         .kind = "ReplicaSet",
                         .selector = spec_.selector,
                         .pod_template = spec_.pod_template,
                         .digest = spec_.digest};
    replica_set.selector.Require({.key = std::string(kTemplateHashLabel), .values = {hash}});
    replica_set.pod_template.meta.labels = spec_.pod_template.meta.labels.With(kTemplateHashLabel, hash);
    if (!rehearsal_.cluster().objects().Find<Workload>(replica_set.StoreKey()))
      rehearsal_.trial().SetObject(replica_set);  // The scheduler spreads pods by its selector.
    new_ = rehearsal_.AddOwner({.kind = "ReplicaSet",
                                .ns = owner_.ns,
                                .name = replica_set.meta.name,
                                .workload = rehearsal_.Keep(replica_set),
                                .parent = id_});
    return true;
  }

  void RollOnce() {
    const Owner& fresh = Of(*new_);
    const int64_t room = std::max<int64_t>(0, spec_.replicas + SurgeOf(spec_) - TotalWanted());
    SetWanted(*new_, std::min<int64_t>(spec_.replicas, fresh.wanted + room));

    const int64_t floor = spec_.replicas - UnavailableOf(spec_);
    int64_t spare = TotalWanted() - floor - (fresh.wanted - fresh.totals.available);
    if (spare <= 0) return;
    // Old pods that do not serve go first, and then as many others as can be spared.
    const std::vector<OwnerId> old_ones = OldReplicaSets();
    const auto lower = [&](OwnerId old, int64_t most, int64_t& allowance) {
      const int64_t count = std::max<int64_t>(0, std::min(most, allowance));
      allowance -= count;
      SetWanted(old, Of(old).wanted - count);
    };
    for (const OwnerId old : old_ones) lower(old, Of(old).wanted - Of(old).totals.available, spare);
    int64_t surplus = owner_.totals.available - floor;
    for (const OwnerId old : old_ones) lower(old, Of(old).wanted, surplus);
  }

  Rehearsal& rehearsal_;
  OwnerId id_;
  Owner& owner_;
  const Workload& spec_;
  std::optional<OwnerId> new_;
};

}  // namespace

std::optional<OwnerId> NewReplicaSetOf(const Rehearsal& rehearsal, OwnerId deployment) {
  const Owner& owner = rehearsal.owner(deployment);
  const auto had_pods = [&](OwnerId child) { return rehearsal.owner(child).newest.has_value(); };
  const bool had_one = std::ranges::count_if(owner.children, had_pods) == 1;
  for (const OwnerId child : owner.children) {
    // An only ReplicaSet that the input lacks is taken to have had the Deployment's template.
    const Workload* source = had_one && had_pods(child) ? owner.stored : nullptr;
    if (rehearsal.owner(child).HasTemplate()) source = rehearsal.owner(child).workload;
    if (source && source->digest == owner.workload->digest) return child;
  }
  return std::nullopt;
}

void SyncDeployment(Rehearsal& rehearsal, OwnerId id) { DeploymentSync(rehearsal, id).Run(); }

}  // namespace stowage
