#pragma once

#include <memory>
#include <mutex>
#include <string>

#include "base/clock.h"
#include "base/result.h"
#include "kube/rest_config.h"

namespace stowage {

struct Credential {
  std::string token;
  std::string certificate_pem;
  std::string key_pem;
};

// Keeps a user's credential fresh: files are read again each minute, and a plugin is run again when its answer expires.
// Any thread may call it.
class Credentials {
 public:
  explicit Credentials(UserCredentials user) : user_(std::move(user)) {}

  [[nodiscard]] Result<std::shared_ptr<const Credential>> Current(Instant now = Clock::now());
  // The server answered 401 to `credential`, so the next call looks for another.
  void Refused(const Credential& credential);

 private:
  Result<> Refresh(Instant now);

  const UserCredentials user_;
  std::mutex mutex_;
  std::shared_ptr<const Credential> current_;
  std::optional<Error> failure_;  // Of the last refresh.
  Instant refresh_at_ = Instant::min();
  Instant refused_at_ = Instant::min();
};

}  // namespace stowage
