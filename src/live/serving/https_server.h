#pragma once

#include <functional>
#include <memory>
#include <string>

#include "base/result.h"

namespace stowage {

struct ServingOptions {
  std::string address = "0.0.0.0";
  int port = 0;
  // With no files, it signs a certificate of its own.
  std::string certificate_file;
  std::string key_file;
};

// Answers GET requests over TLS, on threads of its own, for as long as it lives.
class HttpsServer {
 public:
  struct Reply {
    int status = 200;
    std::string text;
  };
  using Handler = std::function<Reply(const std::string& path, const std::string& bearer_token)>;

  [[nodiscard]] static Result<std::unique_ptr<HttpsServer>> Start(const ServingOptions& options, Handler handler);
  virtual ~HttpsServer() = default;
};

}  // namespace stowage
