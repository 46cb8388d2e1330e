#include "live/event_queue.h"

#include "kube/log.h"
#include "syntax/json_writer.h"

namespace stowage {
namespace {

constexpr Metric kDroppedEvents{"stowage_events_dropped_total", "Events that were never written, by their reason."};

// Cuts between characters, never within one.
std::string_view AtMostBytes(std::string_view text, size_t size) {
  if (text.size() <= size) return text;
  while (size > 0 && (static_cast<unsigned char>(text[size]) & 0xc0U) == 0x80U) --size;
  return text.substr(0, size);
}

class ProfileRecorder final : public EventRecorder {
 public:
  ProfileRecorder(EventQueue& queue, std::string_view name) : queue_(queue), name_(name) {}

  void Scheduled(const Pod& pod, const std::string& node) override {
    queue_.Record(pod.meta,
                  {name_, "Scheduled", "Binding", fmt::format("Successfully assigned {} to {}", pod.meta.Key(), node)});
  }

  void FailedScheduling(const Pod& pod, std::string_view message) override {
    const bool is_repeat = pod.status.unscheduled_message == message;
    queue_.Record(pod.meta, {name_, "FailedScheduling", "Scheduling", std::string(message), true, is_repeat});
  }

  void Preempted(const Pod& victim, const Pod& preemptor, std::string_view node) override {
    std::string note = fmt::format("Preempted by pod {} on node {}", preemptor.meta.uid, node);
    queue_.Record(victim.meta, {name_, "Preempted", "Preempting", std::move(note)}, &preemptor.meta);
  }

 private:
  EventQueue& queue_;
  std::string name_;
};

}  // namespace

struct EventQueue::PodReference {
  explicit PodReference(const ObjectMeta& pod) : ns(pod.ns), name(pod.name), uid(pod.uid) {}

  void WriteAs(std::string_view key, JsonWriter& json) const {
    json.BeginObject(key).Member("apiVersion", "v1").Member("kind", "Pod");
    json.Member("namespace", ns).Member("name", name).Member("uid", uid).EndObject();
  }

  std::string ns;
  std::string name;
  std::string uid;
};

struct EventQueue::Entry {
  std::string Name() const {
    std::string_view stem = AtMostBytes(pod.name, 230);
    stem = stem.substr(0, stem.find_last_not_of(".-") + 1);
    return fmt::format("{}.{:x}", stem, created.time_since_epoch().count());
  }

  Request ToRequest(std::string_view host) const {
    const std::string path = fmt::format("/apis/events.k8s.io/v1/namespaces/{}/events", pod.ns);
    JsonWriter json;
    json.BeginObject();
    if (count > 1) {
      json.BeginObject("series").Member("count", count).Member("lastObservedTime", FormatMicroTime(last)).EndObject();
    }
    if (written_count > 0) return {"PATCH", path + "/" + Name(), json.EndObject().Take(), kMergePatch};
    json.BeginObject("metadata").Member("name", Name()).EndObject().Member("eventTime", FormatMicroTime(created));
    json.Member("reportingController", event.reporter);
    json.Member("reportingInstance", AtMostBytes(fmt::format("{}-{}", event.reporter, host), 128));
    json.Member("type", event.warning ? "Warning" : "Normal").Member("reason", event.reason);
    json.Member("action", event.action).Member("note", AtMostBytes(event.note, 1024));
    pod.WriteAs("regarding", json);
    if (related) related->WriteAs("related", json);
    return {"POST", path, json.EndObject().Take()};
  }

  PodReference pod;
  std::unique_ptr<PodReference> related;
  PodEvent event;
  WallClock::time_point created;
  WallClock::time_point last;
  int32_t count = 1;
  int32_t written_count = 0;
  int32_t failures = 0;
  int32_t quiet_sweeps = 0;
  bool queued = false;  // Or in flight.
};

EventQueue::EventQueue(Writer& writer, Metrics& metrics, std::string host)
    : writer_(writer), metrics_(metrics), host_(std::move(host)) {}

std::unique_ptr<EventRecorder> EventQueue::RecorderFor(std::string_view scheduler_name) {
  return std::make_unique<ProfileRecorder>(*this, scheduler_name);
}

void EventQueue::Record(const ObjectMeta& pod, PodEvent event, const ObjectMeta* related_pod) {
  if (!event.warning) return Enqueue(NewEntry(pod, std::move(event), related_pod));
  const uint64_t key = MixHash(MixHash(HashText(pod.uid), HashText(event.reason)), HashText(event.note));
  if (const EntryPtr* known = FindOrNull(series_, key)) {
    Entry& entry = **known;
    entry.last = WallClock::now();
    entry.quiet_sweeps = 0;
    if (++entry.count == 2) Enqueue(*known);  // Later counts go out with the sweeps.
    return;
  }
  const bool can_merge = series_.size() < kMostWarnings;
  if (!can_merge && event.is_repeat) return metrics_.Count(kDroppedEvents, {{"reason", event.reason}});
  const EntryPtr entry = NewEntry(pod, std::move(event), related_pod);
  if (can_merge) series_.emplace(key, entry);
  Enqueue(entry);
}

EventQueue::EntryPtr EventQueue::NewEntry(const ObjectMeta& pod, PodEvent event, const ObjectMeta* related_pod) {
  last_created_ = std::max(WallClock::now(), last_created_ + WallClock::duration(1));  // It makes the name unique.
  return std::make_shared<Entry>(Entry{.pod = PodReference(pod),
                                       .related = related_pod ? std::make_unique<PodReference>(*related_pod) : nullptr,
                                       .event = std::move(event),
                                       .created = last_created_});
}

void EventQueue::Enqueue(const EntryPtr& entry) {
  if (entry->queued) return;
  std::deque<EntryPtr>& line = entry->event.warning ? warnings_ : normal_events_;
  if (line.size() >= (entry->event.warning ? kMostWarnings : kMostNormalEvents)) {
    return metrics_.Count(kDroppedEvents, {{"reason", entry->event.reason}});
  }
  entry->queued = true;
  line.push_back(entry);
}

Instant EventQueue::Pump(Instant now) {
  now_ = now;
  if (now >= next_sweep_) SweepSeries();
  if (now < paused_until_) return paused_until_;
  while (normal_events_.size() > kOverdueNormalEvents && writer_.HasRoom(RequestPriority::kOverdueEvents))
    WriteFirst(normal_events_, RequestPriority::kOverdueEvents);
  while (normal_events_.size() + warnings_.size() > 0 && writer_.HasRoom(RequestPriority::kEvents)) {
    warnings_turn_ = normal_events_.empty() || (!warnings_.empty() && !warnings_turn_);
    WriteFirst(warnings_turn_ ? warnings_ : normal_events_, RequestPriority::kEvents);
  }
  return next_sweep_;
}

void EventQueue::WriteFirst(std::deque<EntryPtr>& line, RequestPriority priority) {
  const EntryPtr entry = std::move(line.front());
  line.pop_front();
  ++in_flight_;
  writer_.Send(priority, entry->ToRequest(host_),
               [this, entry, count = entry->count](const Response& response) { OnWritten(entry, count, response); });
}

void EventQueue::OnWritten(const EntryPtr& entry, int32_t count, const Response& response) {
  constexpr int32_t kMostFailures = 10;
  --in_flight_;
  entry->queued = false;
  if (response.ok() || response.status == Response::kConflict) {  // An earlier try has landed.
    entry->written_count = count;
    entry->failures = 0;
  } else if (response.status == Response::kNotFound && entry->written_count > 0) {  // It has expired.
    entry->written_count = 0;
    Enqueue(entry);
  } else if (!response.refused() && ++entry->failures < kMostFailures) {
    paused_until_ = now_ + std::chrono::seconds(1);
    Enqueue(entry);
  } else {
    entry->written_count = count;
    metrics_.Count(kDroppedEvents, {{"reason", entry->event.reason}});
    Log(Severity::kWarning, "Cannot write an event",
        {{"pod", ObjectKey(entry->pod.ns, entry->pod.name)}, {"error", response.Describe()}});
  }
}

// A waiting pod is tried at least every five minutes, so a series that has been quiet for three sweeps has ended.
void EventQueue::SweepSeries() {
  next_sweep_ = now_ + std::chrono::minutes(3);
  for (const auto& [key, entry] : series_) {
    if (entry->count > entry->written_count) Enqueue(entry);
    ++entry->quiet_sweeps;
  }
  boost::unordered::erase_if(series_, [](const auto& each) { return each.second->quiet_sweeps >= 3; });
}

}  // namespace stowage
