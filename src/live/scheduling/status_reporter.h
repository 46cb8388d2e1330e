#pragma once

#include <deque>
#include <memory>
#include <string>

#include "base/clock.h"
#include "cluster/cluster.h"
#include "kube/writer.h"

namespace stowage {

// Keeps the PodScheduled condition and the nominated node of waiting pods true. A pod has at most one write due, which
// is made up when it is sent, and none if the server already says the same.
class StatusReporter {
 public:
  enum class Reason { kUnschedulable, kSchedulerError };

  StatusReporter(const Cluster& cluster, Writer& writer) : cluster_(cluster), writer_(writer) {}

  // The nominated node is the pod's nomination in the cluster.
  void Report(PodId pod, Reason reason, const std::string& message);
  // Writes again if the server no longer says what was reported.
  void Refresh(PodId pod) { MarkDue(reports_.at(pod)); }
  bool Has(PodId pod) const { return reports_.contains(pod); }
  void Forget(PodId pod) { reports_.erase(pod); }
  // Sends what there is room for. Returns when to call again at the latest.
  Instant Pump(Instant now);

 private:
  struct Status {
    PodId pod{};
    Reason reason = Reason::kUnschedulable;
    std::shared_ptr<const std::string> message;  // Replicas share one.
    bool due = false;
  };

  void MarkDue(const std::shared_ptr<Status>& status);
  void Write(const std::shared_ptr<Status>& status);

  const Cluster& cluster_;
  Writer& writer_;
  FlatMap<PodId, std::shared_ptr<Status>> reports_;
  std::deque<std::weak_ptr<Status>> due_;
  std::vector<std::weak_ptr<Status>> failed_;
  std::shared_ptr<const std::string> last_message_;
  Instant next_retry_;
};

}  // namespace stowage
