#include "live/scheduling/status_reporter.h"

#include "kube/log.h"
#include "live/scheduling/requests.h"

namespace stowage {

void StatusReporter::Report(PodId pod, Reason reason, const std::string& message) {
  if (!last_message_ || *last_message_ != message) last_message_ = std::make_shared<const std::string>(message);
  std::shared_ptr<Status>& status = reports_[pod];
  if (!status) status = std::make_shared<Status>(Status{.pod = pod});
  status->reason = reason;
  status->message = last_message_;
  MarkDue(status);
}

void StatusReporter::MarkDue(const std::shared_ptr<Status>& status) {
  if (std::exchange(status->due, true)) return;
  // A nomination goes first: it is what holds the pod's room across a change of leader.
  if (cluster_.NominationOf(status->pod)) {
    due_.push_front(status);
  } else {
    due_.push_back(status);
  }
}

Instant StatusReporter::Pump(Instant now) {
  if (now >= next_retry_) {
    next_retry_ = now + std::chrono::seconds(1);
    for (const auto& each : std::exchange(failed_, {})) {
      if (const std::shared_ptr<Status> status = each.lock()) MarkDue(status);
    }
    if (due_.size() > 2 * reports_.size()) std::erase_if(due_, [](const auto& each) { return each.expired(); });
  }
  while (!due_.empty() && writer_.HasRoom(RequestPriority::kStatus)) {
    const std::shared_ptr<Status> status = due_.front().lock();
    due_.pop_front();
    if (status) Write(status);
  }
  return failed_.empty() ? Instant::max() : next_retry_;
}

// The write holds only for the version of the pod that we know, so it can never land on a pod that is bound by then.
void StatusReporter::Write(const std::shared_ptr<Status>& status) {
  status->due = false;
  const Pod& pod = cluster_.pod(status->pod);
  const std::optional<NodeId> nomination = cluster_.NominationOf(status->pod);
  const std::string_view node = nomination ? std::string_view(cluster_.nodes().NameOf(*nomination)) : "";
  if (pod.status.unscheduled_message == *status->message && pod.status.nominated_node == node) return;
  const std::string_view reason = status->reason == Reason::kUnschedulable ? "Unschedulable" : "SchedulerError";
  writer_.Send(RequestPriority::kStatus, UnscheduledRequest(pod, reason, *status->message, node),
               [this, weak = std::weak_ptr(status), key = pod.meta.Key()](const Response& response) {
                 if (response.ok() || response.SaysObjectIsMissing()) return;
                 if (!response.refused() || response.status == Response::kConflict) return failed_.push_back(weak);
                 Log(Severity::kWarning, "Cannot write a pod's status", {{"pod", key}, {"error", response.Describe()}});
               });
}

}  // namespace stowage
