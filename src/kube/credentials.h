#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <string>
#include <thread>

#include "base/clock.h"
#include "base/result.h"
#include "kube/rest_config.h"

namespace stowage {

struct Credential {
  std::string token;
  std::string certificate_pem;
  std::string key_pem;
};

// Keeps a user's credential fresh. Files are read again each minute. A plugin is run again before its answer expires,
// on a thread of its own, and the last answer serves meanwhile. Any thread may call it, and only Await waits.
class Credentials {
 public:
  explicit Credentials(UserCredentials user) : user_(std::move(user)) {}

  // Starts a refresh if one is due. False while a request would do better to wait for the plugin: when there is no
  // credential yet, or for `patience` after the server refused the last one.
  bool IsReady(Duration patience, Instant now = Clock::now());
  [[nodiscard]] Result<std::shared_ptr<const Credential>> Current();
  // Refreshes the credential if that is due, and waits for the outcome.
  [[nodiscard]] Result<std::shared_ptr<const Credential>> Await(const std::stop_token& stop = {},
                                                                Instant now = Clock::now());
  // The server answered 401 to `credential`, so another is due.
  void Refused(const Credential& credential);

  struct Issued {
    Credential credential;
    Duration refresh_after{};
  };

 private:
  void RefreshIfDue(Instant now);
  void Accept(Result<Issued> issued, Instant now);

  const UserCredentials user_;
  std::mutex mutex_;
  std::condition_variable_any refreshed_;
  std::shared_ptr<const Credential> current_;
  std::optional<Error> failure_;  // Of the last refresh.
  Instant refresh_at_ = Instant::min();
  Instant refused_at_ = Instant::min();
  std::optional<Instant> refused_since_;  // Of the current credential.
  bool plugin_is_running_ = false;
  std::jthread plugin_thread_;
};

}  // namespace stowage
