#include "live/signals.h"

#include <pthread.h>

#include <cstdlib>

namespace stowage {

StopSignals::StopSignals() {
  std::signal(SIGPIPE, SIG_IGN);  // A peer that hangs up is an error on that connection alone.
  sigemptyset(&signals_);
  sigaddset(&signals_, SIGTERM);
  sigaddset(&signals_, SIGINT);
  pthread_sigmask(SIG_BLOCK, &signals_, &previous_mask_);
  thread_ = std::jthread([this](const std::stop_token& finished) { Listen(finished); });
}

StopSignals::~StopSignals() {
  thread_.request_stop();
  pthread_kill(thread_.native_handle(), SIGINT);
  thread_.join();
  pthread_sigmask(SIG_SETMASK, &previous_mask_, nullptr);
}

void StopSignals::Listen(const std::stop_token& finished) {
  for (int number = 0; sigwait(&signals_, &number) == 0 && !finished.stop_requested();) {
    if (!source_.request_stop()) std::_Exit(128 + number);
  }
}

}  // namespace stowage
