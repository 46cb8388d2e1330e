// The StatefulSet controller: one pod for each ordinal, replaced only once the old one is gone, and updated one at a
// time.

#include <algorithm>
#include <map>
#include <utility>

#include "controllers/templates.h"
#include "rehearsal/controllers.h"
#include "rehearsal/creation.h"

namespace stowage {
namespace {

class StatefulSetSync {
 public:
  StatefulSetSync(Rehearsal& rehearsal, OwnerId id)
      : rehearsal_(rehearsal),
        id_(id),
        owner_(rehearsal.Edit(id)),
        spec_(*owner_.workload),
        is_ordered_(!spec_.stateful_set.parallel.value_or(false)),
        replicas_(static_cast<size_t>(spec_.gives_replicas ? spec_.replicas : owner_.wanted)) {
    owner_.obstacle = {};
    for (const PodId pod : owner_.pods) {
      const std::optional<int64_t> ordinal = OrdinalOf(rehearsal.cluster().pod(pod).meta.name);
      if (!ordinal || *ordinal < 0) continue;
      const int64_t position = *ordinal - spec_.first_ordinal;
      if (position >= 0 && position < std::ssize(replicas_)) {
        replicas_[static_cast<size_t>(position)] = pod;  // A later pod of one name has replaced the earlier.
      } else if (Exists(pod)) {
        condemned_[*ordinal] = pod;
      }
    }
  }

  void Run() {
    if (CreateMissing() && DeleteCondemned() && spec_.strategy.type == UpdateStrategy::Type::kRollingUpdate)
      UpdateOne();
  }

 private:
  bool Exists(PodId pod) const { return rehearsal_.state(pod).stage >= PodStage::kTerminating; }
  bool IsAvailable(PodId pod) const { return rehearsal_.state(pod).IsAvailable(); }

  // Each of these two returns whether the controller goes on to its next step.
  bool CreateMissing() {
    bool created = false;
    for (size_t position = 0; position < replicas_.size(); ++position) {
      const std::optional<PodId> pod = replicas_[position];
      if (pod && Exists(*pod)) {
        if (is_ordered_ && !IsAvailable(*pod)) return false;
        continue;
      }
      if (pod) rehearsal_.End(*pod, PodStage::kGone);
      if (!Create(position) || is_ordered_) return false;
      created = true;
    }
    return !created;
  }

  bool Create(size_t position) {
    NewPod wanted{.source = &spec_,
                  .name = fmt::format("{}-{}", owner_.name, spec_.first_ordinal + static_cast<int64_t>(position))};
    if (owner_.stored && std::cmp_less(position, spec_.strategy.partition)) {
      wanted.source = CurrentRevisionOf(*owner_.stored, rehearsal_.cluster().objects());
      wanted.like = replicas_[position];
      if (wanted.source && !wanted.source->HasTemplate()) wanted.source = nullptr;
      if (!wanted.source && !wanted.like) wanted.source = &spec_;
    }
    return CreatePod(rehearsal_, id_, wanted);
  }

  bool DeleteCondemned() {
    for (auto each = condemned_.rbegin(); each != condemned_.rend(); ++each) {
      const PodId pod = each->second;
      // In order, an unready pod goes only if no lower one is unready too.
      const auto is_unready = [&](const auto& lower) { return !IsAvailable(lower.second); };
      if (is_ordered_ && !IsAvailable(pod) && std::any_of(std::next(each), condemned_.rend(), is_unready)) return false;
      if (rehearsal_.state(pod).IsActive()) rehearsal_.Delete(pod, Rehearsal::By::kItsController);
      if (is_ordered_) return false;
    }
    return true;
  }

  void UpdateOne() {
    for (size_t position = replicas_.size(); std::cmp_greater(position, spec_.strategy.partition); --position) {
      const PodId pod = *replicas_[position - 1];
      if (rehearsal_.state(pod).IsActive() && !IsUpdated(rehearsal_.state(pod), owner_))
        return rehearsal_.Delete(pod, Rehearsal::By::kItsController);
      if (!IsAvailable(pod)) return;
    }
  }

  Rehearsal& rehearsal_;
  OwnerId id_;
  Owner& owner_;
  const Workload& spec_;
  bool is_ordered_;
  std::vector<std::optional<PodId>> replicas_;  // From the first ordinal.
  std::map<int64_t, PodId> condemned_;          // Those outside its range, by ordinal.
};

}  // namespace

bool IsUpdated(const PodState& pod, const Owner& owner) {
  return pod.source && pod.source->digest == owner.workload->digest;
}

void SyncStatefulSet(Rehearsal& rehearsal, OwnerId id) { StatefulSetSync(rehearsal, id).Run(); }

}  // namespace stowage
