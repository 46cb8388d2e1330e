#pragma once

#include <deque>
#include <string>
#include <vector>

#include "live/task_runner.h"

namespace stowage {

// Holds each request until the test answers it.
class HeldWriter final : public Writer {
 public:
  struct Held {
    Request request;
    Done done;
  };

  void Send(RequestPriority priority, Request request, Done done) override {
    In(priority).push_back({std::move(request), std::move(done)});
  }
  bool HasRoom(RequestPriority priority) const override {
    return queues_.at(static_cast<size_t>(priority)).size() < 64;
  }

  std::deque<Held>& In(RequestPriority priority) { return queues_.at(static_cast<size_t>(priority)); }
  // Answers the oldest request, and returns it as "METHOD path body". Empty if there is none.
  std::string Answer(RequestPriority priority, const Response& response = {200});
  // Answers all that are held now.
  std::vector<std::string> AnswerAll(RequestPriority priority);

 private:
  std::array<std::deque<Held>, kRequestPriorities.size()> queues_;
};

// A TaskRunner with the default profile, whose API server and clock are the test itself.
class TestDaemon {
 public:
  explicit TestDaemon(const EngineOptions& options = {});

  void StartScheduling();
  // Decodes an object in the namespace "ns", whose uid is "uid-" and its name. `fields` and `metadata` are JSON
  // members.
  Object Make(std::string_view kind, std::string_view name, std::string_view fields, std::string_view metadata = "");
  Node MakeNode(std::string_view name, int cpus);
  Pod MakePod(std::string_view name, int cpus, std::string_view spec = "");

  // Each is followed by a turn.
  void Set(Object object);
  void Remove(Object object);
  void Wait(Duration duration = {});

  HeldWriter writer;
  Metrics metrics;
  TaskRunner runner{writer, metrics};
  Instant now = Clock::now();

 private:
  SchedulerConfig config_ = PresetConfig("default").value();

  int version_ = 0;
};

inline Pod BoundTo(Pod pod, std::string_view node) {
  pod.node_name = node;
  return pod;
}

}  // namespace stowage
