#pragma once

#include <map>
#include <string>

#include "gangs/gang.h"
#include "live/task.h"

namespace stowage {

// Keeps the status of each group true, in the dialects whose controllers wait for the scheduler to write it.
// It goes by what the API server says of the members, so a new leader needs nothing from the last.
// It leaves alone the groups of other schedulers.
class GroupStatusTask final : public Task {
 public:
  explicit GroupStatusTask(TaskContext context) : context_(context), cluster_(context.cluster) {}

  void BeforeChange(const Change& /*change*/) override { is_stale_ = true; }
  Instant Tick(Instant now) override;

 private:
  // Whether it has members, and none for a profile of ours.
  bool IsForeign(const Group& group) const;
  GroupProgress ProgressOf(const Group& group) const;
  void Write(const PodGroup& object, const KindInfo& kind, StatusPatch patch);
  void OnFailure(const Dialect& dialect, const KindInfo& kind, const Response& response);

  TaskContext context_;
  Cluster& cluster_;
  bool is_stale_ = true;
  Instant next_pass_;
  Instant now_;
  std::map<const Dialect*, const KindInfo*> served_;  // The version to write to, where it is not the newest.
  std::map<const Dialect*, Instant> refused_until_;
  FlatSet<std::string> in_flight_;
};

}  // namespace stowage
