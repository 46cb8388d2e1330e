#pragma once

#include <mutex>
#include <optional>
#include <semaphore>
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
  std::optional<Verdict> Remembered(const std::string& token, const std::string& path);
  Result<Verdict> Ask(const std::string& token, const std::string& path);

  ApiServer& authenticator_;
  ApiServer& authorizer_;
  std::stop_token stop_;
  std::counting_semaphore<> turns_{8};  // Callers must not be able to flood the API server through us.
  std::mutex mutex_;                    // Never held across a request.
  FlatMap<std::pair<std::string, std::string>, Verdict> verdicts_;
  Instant forget_at_;
};

}  // namespace stowage
