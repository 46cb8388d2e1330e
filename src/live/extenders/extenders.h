#pragma once

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "live/extenders/extender_client.h"
#include "live/extenders/protocol.h"
#include "live/task.h"

namespace stowage {

// Decides for the pods that extenders manage, and never waits for a reply.
//
// Pods that need the same extenders are decided one after another, as in kube-scheduler, and hold up no others. No room
// is held during a call, so each answer is checked again on the cluster as it then is.
class Extenders {
 public:
  struct Outcome {
    enum class Kind {
      kDecided,
      kOutdated,          // The pod or the cluster changed under the calls. Try again.
      kFailed,            // `error` says why.
      kPreemptionFailed,  // The same, for a pod that fits nowhere.
    };

    Kind kind = Kind::kDecided;
    Decision decision;
    std::vector<extender::Refusal> refusals;
    std::string error;
    bool missed_changes = false;  // Whether the pod changed, or NoteWake was called, meanwhile.
  };
  using Done = std::function<void(PodId, Outcome)>;

  Extenders(TaskContext context, ExtenderClients clients, Done done)
      : context_(context), cluster_(context.cluster), clients_(std::move(clients)), done_(std::move(done)) {}

  // Extenders are sent whole objects, so it must hear of each change to these kinds.
  std::vector<WatchSpec> Kinds() const;
  void Note(const Change& change);
  // Something has happened that may help a pod.
  void NoteWake() { ++wakes_; }

  // Queues the pod, if an extender has a say in its node. `done` is called from a later Tick.
  bool Take(PodId pod);
  void Forget(PodId pod);
  size_t waiting() const { return waiting_.size(); }
  // Takes the replies that have come, and if `may_begin`, turns to the next pods. True if it wants another call at
  // once.
  bool Tick(bool may_begin);

  // Null where no extender binds the pod.
  ExtenderClient* BinderOf(PodId pod) const;

  // Adds the refusals to what the plugins say.
  void Explain(const std::vector<extender::Refusal>& refusals, Diagnosis& diagnosis) const;

 private:
  using Callees = std::vector<ExtenderClient*>;
  // One pod's way through its extenders.
  struct Attempt {
    PodId pod{};
    uint64_t class_serial = 0;
    Shared<PodSpec> spec;
    uint64_t wakes = 0;
    Callees callees;
    extender::Json json;
    std::vector<extender::Item> nodes;
    std::vector<extender::Candidate> candidates;
    extender::Scores scores;
    size_t scores_awaited = 0;
    std::vector<extender::Refusal> refusals;
  };
  using AttemptPtr = std::shared_ptr<Attempt>;
  using Position = std::tuple<int64_t, uint64_t, PodId>;
  struct Line {
    std::set<Position> pods;
    AttemptPtr current;
  };

  // `read` runs on the client's thread, and `then` on ours unless the attempt has ended or its pod's spec has changed.
  template <class Write, class Read, class Then>
  void Ask(Attempt& attempt, ExtenderClient& client, const std::string& verb, const Write& write, const Read& read,
           const Then& then);
  void Begin(const Callees& callees, Line& line);
  void Filter(Attempt& attempt, size_t from);
  void Prioritize(Attempt& attempt);
  void Choose(Attempt& attempt);
  void BeginPreemption(Attempt& attempt);
  void ReviewVictims(Attempt& attempt, size_t from);
  Result<> CheckVictims(const Extender& extender, std::vector<extender::Candidate>& candidates) const;
  void ChooseVictims(Attempt& attempt);
  bool MissedChanges(const Attempt& attempt) const;
  void Finish(Attempt& attempt, Outcome outcome);
  extender::Json JsonOf(PodId pod) const;

  TaskContext context_;
  Cluster& cluster_;
  ExtenderClients clients_;
  Done done_;
  FlatMap<std::string, extender::Json> pods_;  // By key.
  FlatMap<std::string, extender::Json> nodes_;
  std::map<Callees, Line> lines_;
  FlatMap<PodId, std::pair<Line*, Position>> waiting_;
  uint64_t arrivals_ = 0;
  uint64_t wakes_ = 0;
};

// Names the extender and the verb, for a pod's condition or the log.
std::string DescribeFailure(const Extender& extender, std::string_view verb, const Error& error);

}  // namespace stowage
