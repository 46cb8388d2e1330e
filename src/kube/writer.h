#pragma once

#include <array>
#include <functional>

#include "kube/http.h"

namespace stowage {

// In order of precedence. Statuses and events make way for the requests that change where pods run.
// kOverdueEvents is for events that have piled up so far that they would otherwise be lost; it does not make way.
enum class RequestPriority { kUrgent, kStatus, kOverdueEvents, kEvents };
inline constexpr std::array kRequestPriorities = {RequestPriority::kUrgent, RequestPriority::kStatus,
                                                  RequestPriority::kOverdueEvents, RequestPriority::kEvents};

// Sends requests without waiting for them.
class Writer {
 public:
  using Done = std::function<void(const Response&)>;

  virtual ~Writer() = default;

  // `done` is called later, on this thread.
  virtual void Send(RequestPriority priority, Request request, Done done) = 0;
  // Send always takes a request. Callers with more to do wait for room, so that what they send is never stale.
  virtual bool HasRoom(RequestPriority priority) const = 0;
  // For any thread: ends this thread's wait for replies, since it has other work.
  virtual void Wake() {}
};

}  // namespace stowage
