#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "kube/api_server.h"

namespace stowage {

// Plays an API server over plain HTTP on loopback, for the replies that a real one cannot be made to give on cue.
class TestServer {
 public:
  // Called on the server's threads, one at a time.
  using Handler = std::function<Response(const Request&)>;

  explicit TestServer(Handler handler);
  ~TestServer();

  ApiServer& api();
  std::vector<Request> requests() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace stowage
