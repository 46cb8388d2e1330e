#include "live/serving/https_server.h"

#include <httplib.h>
#include <netinet/tcp.h>

#include <atomic>
#include <future>
#include <list>
#include <semaphore>
#include <system_error>
#include <thread>

#include "live/serving/client_certificates.h"

namespace stowage {
namespace {

std::string BearerToken(const httplib::Request& request) {
  constexpr std::string_view kScheme = "Bearer ";
  const std::string header = request.get_header_value("Authorization");
  return strncasecmp(header.c_str(), kScheme.data(), kScheme.size()) == 0 ? header.substr(kScheme.size()) : "";
}

HttpsServer::Call CallOf(const httplib::Request& request) {
  HttpsServer::Call call{request.path, BearerToken(request), request.ssl ? ClientCertificatesOf(*request.ssl) : ""};
  for (const auto& [name, value] : request.headers) call.headers.push_back({LowerCased(name), value});
  return call;
}

// A thread for each connection, so that no probe waits behind callers that are slow or say nothing.
class ThreadPerConnection final : public httplib::TaskQueue {
 public:
  void enqueue(std::function<void()> serve) override {
    free_.acquire();
    running_.remove_if(
        [](const auto& each) { return each.wait_for(std::chrono::seconds(0)) == std::future_status::ready; });
    // Where no thread can be started, the task is deferred, and is then run here.
    std::future<void> task = std::async(std::launch::async | std::launch::deferred, [this, work = std::move(serve)] {
      work();
      free_.release();
    });
    if (task.wait_for(std::chrono::seconds(0)) == std::future_status::deferred) return task.get();
    running_.push_back(std::move(task));
  }
  void shutdown() override { running_.clear(); }

 private:
  std::counting_semaphore<> free_{512};  // Half of the usual limit on open files.
  std::list<std::future<void>> running_;
};

bool HostHasIpv6() {
  const int probe = socket(AF_INET6, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (probe >= 0) close(probe);
  return probe >= 0;
}

// As in Go, either wildcard stands for both families.
std::string AddressToBind(const std::string& given) {
  if (given != "0.0.0.0" && given != "::") return given;
  return HostHasIpv6() ? "::" : "0.0.0.0";
}

class HttplibServer final : public HttpsServer {
 public:
  HttplibServer(const ServingOptions& options, std::unique_ptr<ServerTls> tls, Handler handler)
      : tls_(std::move(tls)), server_([&](SSL_CTX& context) { return tls_->Configure(context); }) {
    server_.new_task_queue = [] { return new ThreadPerConnection(); };
    server_.set_keep_alive_max_count(1);  // An idle connection would hold a thread.
    server_.set_keep_alive_timeout(3).set_read_timeout(3);
    // The library's default, SO_REUSEPORT, would let two schedulers share a port unnoticed.
    server_.set_socket_options([this, shares_port = options.shares_port](int socket) {
      const int on = 1;
      const int off = 0;
      const int silent_seconds = 30;  // For so long the kernel itself holds a connection that has sent nothing.
      listener_ = socket;
      setsockopt(socket, IPPROTO_TCP, TCP_DEFER_ACCEPT, &silent_seconds, sizeof silent_seconds);
      setsockopt(socket, IPPROTO_IPV6, IPV6_V6ONLY, &off, sizeof off);
      setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
      if (shares_port) setsockopt(socket, SOL_SOCKET, SO_REUSEPORT, &on, sizeof on);
    });
    // Answering before routing means that no request's body is ever read into memory.
    server_.set_pre_routing_handler([answer = std::move(handler)](const auto& request, httplib::Response& response) {
      const bool reads = request.method == "GET" || request.method == "HEAD";
      const Reply reply = reads ? answer(CallOf(request)) : Reply{405, "only GET is served\n"};
      response.status = reply.status;
      response.set_content(reply.text, "text/plain; version=0.0.4; charset=utf-8");
      return httplib::Server::HandlerResponse::Handled;
    });
  }

  ~HttplibServer() override {
    // A stop that comes before the thread is listening would be lost.
    while (thread_.joinable() && !ended_ && !server_.is_running()) std::this_thread::yield();
    server_.stop();
  }

  Result<> Listen(const ServingOptions& options) {
    if (!server_.is_valid()) return Fail("--tls-cipher-suites: OpenSSL can use none of them; name others");
    errno = EADDRNOTAVAIL;  // For an address that does not resolve.
    if (!server_.bind_to_port(AddressToBind(options.address), options.port)) {
      return Fail("cannot listen on {}:{}: {}; choose another --secure-port, or 0 for none", options.address,
                  options.port, std::generic_category().message(errno));
    }
    listen(listener_, SOMAXCONN);  // The library's backlog of 5 would drop connections that come together.
    thread_ = std::jthread([this] {
      server_.listen_after_bind();
      ended_ = true;
    });
    return {};
  }

 private:
  std::unique_ptr<ServerTls> tls_;
  httplib::SSLServer server_;
  int listener_ = -1;
  std::atomic<bool> ended_ = false;
  std::jthread thread_;
};

}  // namespace

Result<std::unique_ptr<HttpsServer>> HttpsServer::Start(const ServingOptions& options, Handler handler) {
  STOWAGE_ASSIGN(std::unique_ptr<ServerTls> tls, ServerTls::Make(options.tls));
  auto server = std::make_unique<HttplibServer>(options, std::move(tls), std::move(handler));
  STOWAGE_TRY(server->Listen(options));
  return server;
}

}  // namespace stowage
