#pragma once

#include <functional>
#include <memory>

#include "kube/credentials.h"
#include "kube/http.h"
#include "kube/keepalive.h"

namespace stowage {

// What all connections to one API server share. It must outlive them.
struct ApiServer {
  explicit ApiServer(RestConfig given) : rest_config(std::move(given)), credentials(rest_config.user) {}

  const RestConfig rest_config;
  Credentials credentials;
  Keepalive keepalive = Keepalive::FromEnvironment();
  // Hears of every reply, on the thread that got it. Set it before the first request.
  std::function<void(const Request&, const Response&)> on_reply;
};

}  // namespace stowage
