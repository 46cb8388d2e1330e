#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

struct ssl_ctx_st;
struct ssl_st;

namespace stowage {

struct TlsOptions {
  struct KeyPair {
    std::string certificate_file;
    std::string key_file;
    std::vector<std::string> names;  // That it is served for. Empty for those in the certificate.
  };

  KeyPair certificate;  // With no files, it signs one of its own.
  std::string folder;   // Where it keeps that one, if anywhere.
  std::vector<KeyPair> by_name;
  bool needs_version_13 = false;
  std::vector<std::string> cipher_suites;  // For TLS 1.2, by their standard names. Empty for OpenSSL's choice.
  std::vector<std::string> curves;         // By their numbers in TLS. Empty for OpenSSL's choice.
  bool asks_for_certificates = false;
};

// The server's side of handshakes. A certificate whose files change is read again.
class ServerTls {
 public:
  [[nodiscard]] static Result<std::unique_ptr<ServerTls>> Make(TlsOptions options);
  ~ServerTls();

  // It must outlive the context.
  bool Configure(ssl_ctx_st& context);

 private:
  struct Served;

  explicit ServerTls(TlsOptions options);

  bool ChooseCertificate(ssl_st& connection);

  const TlsOptions options_;
  std::string ciphers_;  // By OpenSSL's names.
  std::string groups_;   // The same.
  std::mutex mutex_;
  std::vector<Served> served_;  // The default is last.
};

// What the client presented, as PEM. It has proved that it holds the first one's key, and nothing else.
std::string ClientCertificatesOf(const ssl_st& connection);

struct CertificateSubject {
  std::string common_name;
  std::vector<std::string> organizations;
};

// Nothing unless one of the authorities vouches for the first certificate, as that of a client.
std::optional<CertificateSubject> VerifyClient(std::string_view certificates_pem, std::string_view authorities_pem);
bool HoldsCertificate(std::string_view pem);

}  // namespace stowage
