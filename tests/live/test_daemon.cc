#include "live/test_daemon.h"

#include "live/scheduling/scheduling_task.h"
#include "support/test_cluster.h"

namespace stowage {

std::string HeldWriter::Answer(RequestPriority priority, const Response& response) {
  if (In(priority).empty()) return {};
  const Held held = std::move(In(priority).front());
  In(priority).pop_front();
  held.done(response);
  return fmt::format("{} {} {}", held.request.method, held.request.path, held.request.body);
}

std::vector<std::string> HeldWriter::AnswerAll(RequestPriority priority) {
  std::vector<std::string> answered(In(priority).size());
  for (std::string& each : answered) each = Answer(priority);
  return answered;
}

TestDaemon::TestDaemon(const EngineOptions& options) { test::Unwrap(runner.Configure(config_, options)); }

void TestDaemon::StartScheduling() {
  runner.Add(std::make_unique<SchedulingTask>(runner.context(), config_));
  runner.Start(now);
}

Object TestDaemon::Make(std::string_view kind, std::string_view name, std::string_view fields,
                        std::string_view metadata) {
  const std::string stored = fmt::format("uid: uid-{}, resourceVersion: {}, {}", name, ++version_, metadata);
  return test::DecodeAll(test::MakeObject(kind, ObjectKey("ns", name), fields, stored),
                         runner.context().engine.schema())
      .at(0);
}

Node TestDaemon::MakeNode(std::string_view name, int cpus) {
  return test::ValueOf<Node>(
      Make("Node", name, fmt::format(R"("status": {{"allocatable": {{"cpu": {}, "pods": 110}}}})", cpus)));
}

Pod TestDaemon::MakePod(std::string_view name, int cpus, std::string_view spec) {
  const std::string container = fmt::format(R"({{"name": "c", "resources": {{"requests": {{"cpu": {}}}}}}})", cpus);
  return test::ValueOf<Pod>(Make(
      "Pod", name, fmt::format(R"("spec": {{"containers": [{}]{}{}}})", container, spec.empty() ? "" : ", ", spec)));
}

void TestDaemon::Set(Object object) {
  runner.Apply({.object = std::move(object)});
  Wait();
}

void TestDaemon::Remove(Object object) {
  runner.Apply({.object = std::move(object), .removed = true});
  Wait();
}

void TestDaemon::Wait(Duration duration) {
  now += duration;
  if (runner.IsStarted()) runner.Turn(now);
}

}  // namespace stowage
