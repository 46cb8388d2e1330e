#pragma once

#include <deque>
#include <memory>
#include <string>

#include "base/clock.h"
#include "base/flat_map.h"
#include "framework/event_recorder.h"
#include "kube/writer.h"
#include "live/metrics.h"

namespace stowage {

// An events.k8s.io Event about a pod. The views must outlive the queue.
struct PodEvent {
  std::string_view reporter;
  std::string_view reason;
  std::string_view action;
  std::string note;
  bool warning = false;
  bool is_repeat = false;  // A warning that the pod's owner has heard before is the first to be dropped.
};

// Writes events as the writer has room, in bounded memory. Warnings that repeat are merged into a series. They wait in
// a line of their own, so that a flood of them cannot crowd out the news of a bind.
class EventQueue {
 public:
  static constexpr size_t kOverdueNormalEvents = 12'288;  // A burst of binds up to this size runs at full speed.
  static constexpr size_t kMostNormalEvents = 32'768;
  static constexpr size_t kMostWarnings = 8192;

  EventQueue(Writer& writer, Metrics& metrics, std::string host);

  void Record(const ObjectMeta& pod, PodEvent event, const ObjectMeta* related_pod = nullptr);
  // Sends what there is room for. Returns when to call again at the latest.
  Instant Pump(Instant now);
  // Whether every event has been written, or given up.
  bool IsDone() const { return normal_events_.empty() && warnings_.empty() && in_flight_ == 0; }

  // Records a profile's events under its scheduler name. The recorder must outlive the last Pump.
  std::unique_ptr<EventRecorder> RecorderFor(std::string_view scheduler_name);

 private:
  struct PodReference;
  struct Entry;
  using EntryPtr = std::shared_ptr<Entry>;

  EntryPtr NewEntry(const ObjectMeta& pod, PodEvent event, const ObjectMeta* related_pod);
  void Enqueue(const EntryPtr& entry);
  void WriteFirst(std::deque<EntryPtr>& line, RequestPriority priority);
  void OnWritten(const EntryPtr& entry, int32_t count, const Response& response);
  void SweepSeries();

  Writer& writer_;
  Metrics& metrics_;
  std::string host_;
  std::deque<EntryPtr> normal_events_;
  std::deque<EntryPtr> warnings_;
  FlatMap<uint64_t, EntryPtr> series_;
  size_t in_flight_ = 0;
  bool warnings_turn_ = false;
  WallClock::time_point last_created_;
  Instant now_;
  Instant paused_until_;
  Instant next_sweep_;
};

}  // namespace stowage
