#pragma once

#include <stop_token>

#include "kube/transport.h"

namespace stowage {

// One connection, for one thread that waits for each reply. A stop ends the wait at once, with no reply.
class Client {
 public:
  explicit Client(ApiServer& server, std::stop_token stop = {});

  // Sends again after a 401 or a 429, as RetryDelay says.
  Response Call(const Request& request, const Transport::BodyReader& reader = {});

  const std::string& url() const { return url_; }

 private:
  Response CallOnce(const Request& request, const Transport::BodyReader& reader);

  std::string url_;
  Transport transport_;
  std::stop_token stop_;
};

}  // namespace stowage
