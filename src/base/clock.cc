#include "base/clock.h"

#include <absl/time/time.h>
#include <algorithm>
#include <condition_variable>
#include <random>
#include <utility>

namespace stowage {

std::string FormatMicroTime(WallClock::time_point time) {
  return absl::FormatTime("%Y-%m-%dT%H:%M:%E6SZ", absl::FromChrono(time), absl::UTCTimeZone());
}

bool SleepFor(Duration duration, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, duration, [] { return false; });
  return !stop.stop_requested();
}

Duration Jittered(Duration duration) {
  thread_local std::minstd_rand random{std::random_device{}()};
  return duration + Duration(std::uniform_int_distribution<int64_t>(0, duration.count() / 2)(random));
}

Duration Backoff::Next() { return Jittered(std::exchange(delay_, std::min(2 * delay_, kLongest))); }

}  // namespace stowage
