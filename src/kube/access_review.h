#pragma once

#include <mutex>
#include <string>

#include "base/flat_map.h"
#include "kube/client.h"

namespace stowage {

// Asks the API server who holds a token, and whether they may read one of our paths. Any thread may call it.
class AccessReview {
 public:
  enum class Verdict { kAllowed, kUnauthenticated, kForbidden, kUnknown };

  // The two may be the same server.
  AccessReview(ApiServer& authenticator, ApiServer& authorizer, const std::stop_token& stop);

  // A verdict is remembered for a few seconds.
  Verdict MayGet(const std::string& token, const std::string& path);

 private:
  Result<Verdict> Ask(const std::string& token, const std::string& path);

  std::mutex mutex_;
  Client authenticator_;
  Client authorizer_;
  FlatMap<std::pair<std::string, std::string>, Verdict> verdicts_;
  Instant forget_at_;
};

}  // namespace stowage
