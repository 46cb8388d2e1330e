#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "model/pod.h"

namespace stowage {

// Hears what became of the pods of one profile. The base class discards it all.
class EventRecorder {
 public:
  virtual ~EventRecorder() = default;

  // Not a view, whose making would wait for the node's memory even where nobody listens.
  virtual void Scheduled(const Pod& /*pod*/, const std::string& /*node*/) {}
  virtual void FailedScheduling(const Pod& /*pod*/, std::string_view /*message*/) {}
  virtual void Preempted(const Pod& /*victim*/, const Pod& /*preemptor*/, std::string_view /*node*/) {}
};

using RecorderFactory = std::function<std::unique_ptr<EventRecorder>(std::string_view scheduler_name)>;

}  // namespace stowage
