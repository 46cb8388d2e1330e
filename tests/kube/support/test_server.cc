#include "kube/support/test_server.h"

#include <httplib.h>

#include <thread>

namespace stowage {

struct TestServer::State {
  Handler handler;
  std::mutex mutex;
  std::vector<Request> requests;
  httplib::Server server;
  std::unique_ptr<ApiServer> api;
  std::jthread thread;
};

TestServer::TestServer(Handler handler) : state_(std::make_unique<State>()) {
  State& state = *state_;
  state.handler = std::move(handler);
  const auto serve = [&state](const httplib::Request& in, httplib::Response& out) {
    const std::scoped_lock lock(state.mutex);
    state.requests.push_back({in.method, in.target, in.body});
    const Response response = state.handler(state.requests.back());
    out.status = response.status;
    out.body = response.body;
    if (response.retry_after)
      out.set_header("Retry-After", std::to_string(static_cast<int>(Seconds(*response.retry_after))));
  };
  state.server.Get(".*", serve).Post(".*", serve).Put(".*", serve).Patch(".*", serve).Delete(".*", serve);
  state.server.set_keep_alive_max_count(1).set_tcp_nodelay(true);
  // The library's backlog of 5 would drop connections that come together.
  int listener = -1;
  state.server.set_socket_options([&](int socket) { listener = socket; });
  const int port = state.server.bind_to_any_port("127.0.0.1");
  listen(listener, SOMAXCONN);
  state.api = std::make_unique<ApiServer>(RestConfig{.server = fmt::format("http://127.0.0.1:{}", port)});
  state.thread = std::jthread([&state] { state.server.listen_after_bind(); });
  while (!state.server.is_running()) std::this_thread::yield();
}

TestServer::~TestServer() { state_->server.stop(); }

ApiServer& TestServer::api() { return *state_->api; }

std::vector<Request> TestServer::requests() const {
  const std::scoped_lock lock(state_->mutex);
  return state_->requests;
}

}  // namespace stowage
