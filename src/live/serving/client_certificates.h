#pragma once

#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "kube/access_review.h"
#include "live/serving/https_server.h"

namespace stowage {

// A proxy that proves itself by its certificate, and names the caller in headers.
struct FrontProxy {
  std::vector<std::string> allowed_names;  // Empty for any.
  std::vector<std::string> username_headers = {"x-remote-user"};
  std::vector<std::string> uid_headers;
  std::vector<std::string> group_headers = {"x-remote-group"};
  std::vector<std::string> extra_prefixes = {"x-remote-extra-"};
};

struct ClientCertificateOptions {
  std::string authority_file;
  std::string proxy_authority_file;
  FrontProxy proxy;
  // Whether the cluster's ConfigMap extension-apiserver-authentication stands in for a file that is not given.
  bool looks_up = false;
  bool tolerates_lookup_failure = true;

  bool TrustsAny() const { return looks_up || !authority_file.empty() || !proxy_authority_file.empty(); }
};

// Tells who a caller is by its certificate. The authorities are read again after a while. Any thread may call it.
class ClientCertificates {
 public:
  ClientCertificates(ClientCertificateOptions options, ApiServer& server, std::stop_token stop)
      : options_(std::move(options)), server_(server), stop_(std::move(stop)) {}

  // Fails for a file that holds no authority, and for a lookup that is refused where that is not tolerated.
  [[nodiscard]] Result<> Check();
  std::optional<AccessReview::User> Identify(const HttpsServer::Call& call);

 private:
  struct Trust {
    std::string authorities;
    std::string proxy_authorities;
    FrontProxy proxy;
  };

  Result<> ReadFiles();
  // The error's kind is kBadInput where the server refused.
  Result<> LookUp();
  Trust CurrentTrust();

  const ClientCertificateOptions options_;
  ApiServer& server_;
  std::stop_token stop_;
  std::mutex mutex_;
  Trust trust_{.proxy = options_.proxy};
  Instant refresh_at_;
};

// Of ASCII letters, as for the name of a header.
std::string LowerCased(std::string_view text);

}  // namespace stowage
