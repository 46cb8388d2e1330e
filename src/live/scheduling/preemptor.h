#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "live/task.h"

namespace stowage {

// Carries out preemptions: marks each victim with the DisruptionTarget condition, and deletes it.
// A preemption lasts until the watch shows every victim leaving. Tried any sooner, its pod would choose more victims.
class Preemptor {
 public:
  // `error` is empty where all victims are leaving.
  using Done = std::function<void(PodId pod, const std::string& error)>;

  Preemptor(TaskContext context, Done done) : context_(context), done_(std::move(done)) {}

  void Start(PodId pod, const std::vector<PodId>& victims);
  // The pod is terminating, or gone.
  void NoteLeaving(PodId victim);
  // Whether the pod has victims that are not yet seen to leave.
  bool Has(PodId pod) const { return awaited_.contains(pod); }
  // The pod no longer needs room.
  void Forget(PodId pod) { awaited_.erase(pod); }

 private:
  struct Victim {
    PodId id{};
    std::vector<PodId> preemptors;
  };
  using VictimPtr = std::shared_ptr<Victim>;

  void Remove(const VictimPtr& victim, const Pod& preemptor);
  void Settle(PodId victim, const std::string& error);

  TaskContext context_;
  Done done_;
  FlatMap<PodId, VictimPtr> victims_;
  FlatMap<PodId, std::vector<PodId>> awaited_;  // Each preemptor's victims that are not yet leaving.
};

}  // namespace stowage
