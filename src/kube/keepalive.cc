#include "kube/keepalive.h"

#include <absl/strings/numbers.h>

#include <algorithm>
#include <cstdlib>

namespace stowage {

Keepalive Keepalive::FromEnvironment() {
  const auto read = [](const char* name, Duration& duration) {
    const char* text = std::getenv(name);
    int seconds = 0;
    if (text && absl::SimpleAtoi(text, &seconds) && seconds > 0)
      duration = std::chrono::seconds(std::min(seconds, 3600));
  };
  Keepalive keepalive;
  read("HTTP2_READ_IDLE_TIMEOUT_SECONDS", keepalive.read_idle);
  read("HTTP2_PING_TIMEOUT_SECONDS", keepalive.ping_timeout);
  return keepalive;
}

}  // namespace stowage
