#pragma once

#include <stop_token>

#include "kube/transport.h"

namespace stowage {

// One connection, for one thread that waits for each reply. A stop ends the wait at once, with no reply.
class Client {
 public:
  explicit Client(ApiServer& server, std::stop_token stop = {});

  // Sends again after a 401 or a 429, as RetryDelay says, and where a long reply never began on a kept connection.
  Response Call(const Request& request, const Transport::BodyReader& reader = {});

  // For the calls that follow.
  void StopOn(std::stop_token stop) { stop_ = std::move(stop); }

  const std::string& url() const { return url_; }

 private:
  Response CallOnLiveConnection(const Request& request, const Transport::BodyReader& reader);
  Response CallOnce(const Request& request, const Transport::BodyReader& reader);

  std::string url_;
  Transport transport_;
  std::stop_token stop_;
  Duration dead_after_;
  bool is_connected_ = false;
};

}  // namespace stowage
