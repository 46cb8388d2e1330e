#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "controllers/snapshot_builder.h"
#include "schedule/engine.h"
#include "support/manifests.h"

namespace stowage::test {

using Names = std::vector<std::string>;

// The value, or an exception that fails the test with the error's message.
template <class T>
T Unwrap(Result<T> result) {
  if (!result) throw std::runtime_error(result.error().message);
  if constexpr (!std::is_void_v<T>) return std::move(*result);
}

// The error's message, or "no error".
template <class T>
std::string ErrorOf(const Result<T>& result) {
  return result ? "no error" : result.error().message;
}

template <class T>
T ValueOf(const Object& object) {
  if (!object.Is<T>()) throw std::runtime_error(object.meta().Key() + " is of another kind");
  return *object.As<T>();
}

// Reads text as if from a file called "input".
Result<LoadedSnapshot> Load(std::string_view text, const Schema& schema = DefaultSchema());
// Decodes objects as a watch would, with no admission.
std::vector<Object> DecodeAll(std::string_view text, const Schema& schema = DefaultSchema());
// `body` is what follows the apiVersion and kind.
Result<SchedulerConfig> ConfigOf(std::string_view body);
// A config body with one profile that gives `plugin` these args.
std::string WithArgs(std::string_view plugin, std::string_view args);

// An engine over manifests, asked by name. Pods in the default namespace go by their bare names.
class TestCluster {
 public:
  explicit TestCluster(const std::string& manifests, std::string_view config = "", const EngineOptions& options = {});

  Engine& engine() { return *engine_; }
  Cluster& cluster() { return engine_->cluster(); }
  Scheduler& scheduler() { return engine_->scheduler(); }
  PodId PodNamed(std::string_view name);
  NodeId NodeNamed(std::string_view name);
  std::string NameOf(PodId pod);
  Names NamesOf(const NodeMask& nodes);
  // Sorted.
  Names NamesOf(const std::vector<PodId>& pods);

  Names Feasible(std::string_view pod);
  // The FailedScheduling message.
  std::string Message(std::string_view pod);
  // One plugin's weighted scores, by feasible node.
  std::map<std::string, int> Scores(std::string_view pod, std::string_view plugin);
  // Schedules the pending pods for good, and returns the node of each that was placed.
  std::map<std::string, std::string> Schedule();

 private:
  std::unique_ptr<Engine> engine_;
};

}  // namespace stowage::test
