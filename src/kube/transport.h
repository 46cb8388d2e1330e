#pragma once

#include <functional>
#include <memory>

#include "kube/api_server.h"

namespace stowage {

// Requests in flight to an API server, over connections of their own. Only Wake may be called from another thread.
class Transport {
 public:
  // kSerial uses HTTP/1.1, where a request that times out takes its dead connection with it.
  enum class Mode { kSerial, kMultiplexed };
  // Takes the body of a successful reply as it comes, and an empty part for each header. Returning false ends the
  // request.
  using BodyReader = std::function<bool(std::string_view)>;
  using Done = std::function<void(Response)>;

  Transport(ApiServer& server, Mode mode);
  ~Transport();

  // `request` must live until `done` is called, which happens within Advance.
  void Start(const Request& request, Done done, BodyReader reader = {});
  // Sends and receives what it can without waiting.
  void Advance();
  // Returns when Advance has something to do, on Wake, or after `longest`.
  void Wait(Duration longest);
  void Wake();
  bool IsIdle() const;
  // Closes every connection. The requests in flight end with no reply.
  void Reconnect();
  // Drops every request, without calling back.
  void Abandon();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace stowage
