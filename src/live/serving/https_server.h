#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "live/serving/tls.h"
#include "model/meta.h"

namespace stowage {

struct ServingOptions {
  std::string address = "0.0.0.0";
  int port = 0;
  bool shares_port = false;
  TlsOptions tls;
};

// Answers GET requests over TLS, on threads of its own, for as long as it lives.
class HttpsServer {
 public:
  struct Call {
    std::string path;
    std::string bearer_token;
    std::string certificates;    // See ClientCertificatesOf.
    std::vector<Label> headers;  // Their names are in lower case.
  };
  struct Reply {
    int status = 200;
    std::string text;
  };
  using Handler = std::function<Reply(const Call&)>;

  [[nodiscard]] static Result<std::unique_ptr<HttpsServer>> Start(const ServingOptions& options, Handler handler);
  virtual ~HttpsServer() = default;
};

}  // namespace stowage
