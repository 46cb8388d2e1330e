#pragma once

#include <map>

#include "live/scheduling/preemptor.h"
#include "live/task.h"

namespace stowage {

// Preempts for the bound pods whose resize the kubelet has deferred for lack of room. The kubelet does the rest.
class ResizingTask final : public Task {
 public:
  explicit ResizingTask(TaskContext context);

  void Start(Instant now) override;
  void BeforeChange(const Change& change) override;
  void AfterPodChange(PodId pod) override;
  Instant Tick(Instant now) override;

 private:
  void Forget(PodId pod);
  void OnPreempted(PodId pod, const std::string& error);

  TaskContext context_;
  Preemptor preemptor_;
  std::map<PodId, Instant> deferred_;  // When to look at each again. The end of time while it is preempting.
  Instant now_;
  Instant next_look_;
};

}  // namespace stowage
