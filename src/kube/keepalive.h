#pragma once

#include <chrono>

#include "base/time.h"

namespace stowage {

// How long a connection may be silent. TCP's own keepalive is not enough, since a load balancer answers it for a server
// that is gone. The defaults, and the variables that change them, are client-go's.
struct Keepalive {
  Duration read_idle = std::chrono::seconds(30);     // By then the server is made to say something.
  Duration ping_timeout = std::chrono::seconds(15);  // It has this long to do so.

  // Reads HTTP2_READ_IDLE_TIMEOUT_SECONDS and HTTP2_PING_TIMEOUT_SECONDS. What is not a positive number is ignored.
  static Keepalive FromEnvironment();

  Duration DeadAfter() const { return read_idle + ping_timeout; }
  // By then a new connection has had its chance too.
  Duration UnreachableAfter() const { return DeadAfter() + read_idle; }
};

}  // namespace stowage
