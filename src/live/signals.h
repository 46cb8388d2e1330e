#pragma once

#include <csignal>
#include <stop_token>
#include <thread>

namespace stowage {

// Turns the first SIGTERM or SIGINT into a stop request; a second ends the process at once.
// Make it before any other thread, so that they all inherit its signal mask.
class StopSignals {
 public:
  StopSignals();
  ~StopSignals();

  std::stop_token token() const { return source_.get_token(); }

 private:
  void Listen(const std::stop_token& finished);

  sigset_t signals_{};
  sigset_t previous_mask_{};
  std::stop_source source_;
  std::jthread thread_;
};

}  // namespace stowage
