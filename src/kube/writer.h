#pragma once

#include <functional>

#include "kube/http.h"

namespace stowage {

// In order of precedence. Statuses and events make way for the requests that change where pods run.
enum class Lane { kUrgent, kStatus, kEvents };

// Sends requests without waiting for them.
class Writer {
 public:
  using Done = std::function<void(const Response&)>;

  virtual ~Writer() = default;

  // `done` is called later, on this thread.
  virtual void Send(Lane lane, Request request, Done done) = 0;
  // Send always takes a request. Callers with more to do wait for room, so that what they send is never stale.
  virtual bool HasRoom(Lane lane) const = 0;
};

}  // namespace stowage
