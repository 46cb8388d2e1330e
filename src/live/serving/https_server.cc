#include "live/serving/https_server.h"

#include <httplib.h>
#include <openssl/evp.h>
#include <openssl/x509v3.h>

#include <atomic>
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

class HttplibServer final : public HttpsServer {
 public:
  HttplibServer(const ServingOptions& options, Handler handler)
      : server_([&](SSL_CTX& context) { return SetUpTls(context, options); }) {
    server_.new_task_queue = [] { return new httplib::ThreadPool(4); };
    server_.set_keep_alive_max_count(1);  // An idle connection would hold one of the few threads.
    // The library's default, SO_REUSEPORT, would let two schedulers share a port unnoticed.
    server_.set_socket_options([](int socket) {
      const int on = 1;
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
    if (!server_.bind_to_port(options.address, options.port)) {
      return Fail("cannot listen on {}:{}: {}; choose another --secure-port, or 0 for none", options.address,
                  options.port, std::generic_category().message(errno));
    }
    thread_ = std::jthread([this] {
      server_.listen_after_bind();
      ended_ = true;
    });
    return {};
  }

 private:
  httplib::SSLServer server_;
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
