#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "kube/watcher.h"

namespace stowage {

// Merges the requests for each kind into one that serves them all.
std::vector<WatchSpec> OnePerKind(const std::vector<WatchSpec>& asked);

// Watches several kinds, each on a thread and a connection of its own, and holds their changes for one reader.
// A watch waits while the reader is far behind, which bounds memory.
class Informers {
 public:
  // A kind that is asked for twice is watched once. `wake` is called when Take has news.
  Informers(ApiServer& server, const Schema& schema, const std::vector<WatchSpec>& kinds, std::function<void()> wake);
  ~Informers();

  std::vector<ChangeBatch> Take();
  // Whether Take has handed over the first list of every kind.
  bool IsLoaded() const { return unlisted_kinds_ == 0; }
  // Of the kinds that the work needs, the one that has gone longest with no word from the server.
  struct Silence {
    std::string_view kind;
    Instant since = Instant::max();
  };
  Silence LongestSilence() const;

 private:
  struct Informer {
    WatchSpec spec;
    std::unique_ptr<Watcher> watcher;
    std::jthread thread;
  };

  void Put(ChangeBatch batch, const std::stop_token& stop);

  std::function<void()> wake_;
  size_t unlisted_kinds_ = 0;
  std::mutex mutex_;
  std::condition_variable_any taken_;
  std::vector<ChangeBatch> batches_;
  size_t held_changes_ = 0;
  std::stop_source stop_;
  std::vector<Informer> informers_;
};

}  // namespace stowage
