#include "live/serving/https_server.h"

#include <httplib.h>
#include <netinet/tcp.h>
#include <openssl/evp.h>
#include <openssl/x509v3.h>

#include <atomic>
#include <future>
#include <list>
#include <semaphore>
#include <system_error>
#include <thread>

namespace stowage {
namespace {

bool UseSelfSignedCertificate(SSL_CTX& context) {
  constexpr long kDay = 24L * 3600;
  const std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> key(EVP_EC_gen("P-256"), &EVP_PKEY_free);
  const std::unique_ptr<X509, decltype(&X509_free)> owned(X509_new(), &X509_free);
  X509* certificate = owned.get();
  if (!key || !certificate) return false;
  X509_set_version(certificate, X509_VERSION_3);
  ASN1_INTEGER_set(X509_get_serialNumber(certificate), std::time(nullptr));
  X509_gmtime_adj(X509_getm_notBefore(certificate), -kDay);
  X509_gmtime_adj(X509_getm_notAfter(certificate), 3650 * kDay);
  X509_NAME* name = X509_get_subject_name(certificate);
  X509_NAME_add_entry_by_txt(name, "CN", MBSTRING_ASC, reinterpret_cast<const unsigned char*>("stowage"), -1, -1, 0);
  X509_set_issuer_name(certificate, name);
  X509_set_pubkey(certificate, key.get());
  return X509_sign(certificate, key.get(), EVP_sha256()) > 0 && SSL_CTX_use_certificate(&context, certificate) == 1 &&
         SSL_CTX_use_PrivateKey(&context, key.get()) == 1;
}

bool SetUpTls(SSL_CTX& context, const ServingOptions& options) {
  SSL_CTX_set_min_proto_version(&context, TLS1_2_VERSION);
  if (options.certificate_file.empty()) return UseSelfSignedCertificate(context);
  return SSL_CTX_use_certificate_chain_file(&context, options.certificate_file.c_str()) == 1 &&
         SSL_CTX_use_PrivateKey_file(&context, options.key_file.c_str(), SSL_FILETYPE_PEM) == 1 &&
         SSL_CTX_check_private_key(&context) == 1;
}

std::string BearerToken(const httplib::Request& request) {
  constexpr std::string_view kScheme = "Bearer ";
  const std::string header = request.get_header_value("Authorization");
  return strncasecmp(header.c_str(), kScheme.data(), kScheme.size()) == 0 ? header.substr(kScheme.size()) : "";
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
  HttplibServer(const ServingOptions& options, Handler handler)
      : server_([&](SSL_CTX& context) { return SetUpTls(context, options); }) {
    server_.new_task_queue = [] { return new ThreadPerConnection(); };
    server_.set_keep_alive_max_count(1);  // An idle connection would hold a thread.
    server_.set_keep_alive_timeout(3).set_read_timeout(3);
    // The library's default, SO_REUSEPORT, would let two schedulers share a port unnoticed.
    server_.set_socket_options([this](int socket) {
      const int on = 1;
      const int off = 0;
      const int silent_seconds = 30;  // For so long the kernel itself holds a connection that has sent nothing.
      listener_ = socket;
      setsockopt(socket, IPPROTO_TCP, TCP_DEFER_ACCEPT, &silent_seconds, sizeof silent_seconds);
      setsockopt(socket, IPPROTO_IPV6, IPV6_V6ONLY, &off, sizeof off);
      setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    });
    // Answering before routing means that no request's body is ever read into memory.
    server_.set_pre_routing_handler([answer = std::move(handler)](const auto& request, httplib::Response& response) {
      const bool reads = request.method == "GET" || request.method == "HEAD";
      const Reply reply = reads ? answer(request.path, BearerToken(request)) : Reply{405, "only GET is served\n"};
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
    if (!server_.is_valid()) {
      return Fail("{} and {} are not a PEM certificate and its key", options.certificate_file, options.key_file);
    }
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
  httplib::SSLServer server_;
  int listener_ = -1;
  std::atomic<bool> ended_ = false;
  std::jthread thread_;
};

}  // namespace

Result<std::unique_ptr<HttpsServer>> HttpsServer::Start(const ServingOptions& options, Handler handler) {
  auto server = std::make_unique<HttplibServer>(options, std::move(handler));
  STOWAGE_TRY(server->Listen(options));
  return server;
}

}  // namespace stowage
