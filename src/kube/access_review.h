#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <semaphore>
#include <string>
#include <vector>

#include "base/flat_map.h"
#include "kube/client.h"

namespace stowage {

// For how long the API server's answers about a caller are remembered.
struct ReviewLifetimes {
  Duration token = std::chrono::seconds(10);
  Duration allowed = std::chrono::seconds(10);
  Duration forbidden = std::chrono::seconds(10);
};

// Asks the API server who holds a token, and whether they may read one of our paths. Any thread may call it.
class AccessReview {
 public:
  enum class Verdict { kAllowed, kUnauthenticated, kForbidden, kUnknown };
  struct User {
    std::string name;
    std::string uid;
    std::vector<std::string> groups;
    std::map<std::string, std::vector<std::string>> extra;
  };

  // The two may be the same server.
  AccessReview(ApiServer& authenticator, ApiServer& authorizer, ReviewLifetimes lifetimes, std::stop_token stop)
      : authenticator_(authenticator), authorizer_(authorizer), lifetimes_(lifetimes), stop_(std::move(stop)) {}

  Verdict MayGet(const std::string& token, const std::string& path);
  // For a caller who is known by other means.
  Verdict MayGet(const User& user, const std::string& path);

 private:
  struct Remembered {
    Verdict verdict;
    Instant until;
  };

  // Asks unless it remembers the verdict on `key`.
  Verdict Review(const std::string& key, Duration longest, const std::function<Result<Verdict>()>& ask);
  Result<Verdict> AskOfToken(const std::string& token, const std::string& path);
  Result<Verdict> Authorize(const std::string& spec);

  ApiServer& authenticator_;
  ApiServer& authorizer_;
  ReviewLifetimes lifetimes_;
  std::stop_token stop_;
  std::counting_semaphore<> turns_{8};  // Callers must not be able to flood the API server through us.
  std::mutex mutex_;                    // Never held across a request.
  FlatMap<std::string, Remembered> verdicts_;
};

}  // namespace stowage
