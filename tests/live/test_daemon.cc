#include "live/test_daemon.h"

#include <gtest/gtest.h>

#include "live/scheduling_task.h"

namespace stowage {

std::string HeldWriter::Answer(Lane lane, const Response& response) {
  if (In(lane).empty()) return {};
  const Held held = std::move(In(lane).front());
  In(lane).pop_front();
  held.done(response);
  return fmt::format("{} {} {}", held.request.method, held.request.path, held.request.body);
}

std::vector<std::string> HeldWriter::AnswerAll(Lane lane) {
  std::vector<std::string> answered(In(lane).size());
  for (std::string& each : answered) each = Answer(lane);
  return answered;
}

TestDaemon::TestDaemon() { EXPECT_TRUE(runner.Configure(config_)); }

void TestDaemon::StartScheduling() {
  runner.Add(std::make_unique<SchedulingTask>(runner.workspace(), config_));
  runner.Start(now);
}

Object TestDaemon::Make(std::string_view kind, std::string_view name, std::string_view fields,
                        std::string_view metadata) {
  const std::string json = fmt::format(
      R"({{"metadata": {{"namespace": "ns", "name": "{0}", "uid": "uid-{0}", "resourceVersion": "{1}"{2}{3}}}, {4}}})",
      name, ++version_, metadata.empty() ? "" : ", ", metadata, fields);
  return decoder_.Decode(Field(*parser_.Parse(json, "test").value()), KindNamed(kind)).value();
}

Node TestDaemon::MakeNode(std::string_view name, int cpus) {
  return std::get<Node>(
      Make("Node", name, fmt::format(R"("status": {{"allocatable": {{"cpu": {}, "pods": 110}}}})", cpus)));
}

Pod TestDaemon::MakePod(std::string_view name, int cpus, std::string_view spec) {
  const std::string container = fmt::format(R"({{"name": "c", "resources": {{"requests": {{"cpu": {}}}}}}})", cpus);
  return std::get<Pod>(Make(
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
