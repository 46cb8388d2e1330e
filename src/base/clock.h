#pragma once

#include <chrono>
#include <stop_token>
#include <string>

#include "base/time.h"

namespace stowage {

// Deadlines and timers use Clock. WallClock is only for the timestamps that people read.
using Clock = std::chrono::steady_clock;
using WallClock = std::chrono::system_clock;
using Instant = Clock::time_point;

inline double Seconds(Duration duration) { return std::chrono::duration<double>(duration).count(); }

// RFC 3339 with six decimals, as Leases and Events take it.
std::string FormatMicroTime(WallClock::time_point time);

// False if `stop` cut the sleep short.
bool SleepFor(Duration duration, const std::stop_token& stop);

// Between `duration` and one and a half times as long, so that clients do not come back in step.
Duration Jittered(Duration duration);

// Jittered delays that double after each failure.
class Backoff {
 public:
  Duration Next();
  void Reset() { delay_ = kFirst; }

 private:
  static constexpr Duration kFirst = std::chrono::milliseconds(100);
  static constexpr Duration kLongest = std::chrono::seconds(5);

  Duration delay_ = kFirst;
};

}  // namespace stowage
