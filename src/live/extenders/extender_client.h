#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "decode/extender_config.h"
#include "kube/client.h"

namespace stowage {

// Calls one extender on threads of its own, which also write the requests and read the replies.
// As from kube-scheduler, it gets one question at a time, since extenders book devices as they answer, and many binds.
class ExtenderClient {
 public:
  enum class Lane { kQuestions, kBinds };
  // Posts a body to a verb, and returns the body of a 200. The error's kind is kUnreachable where no reply came.
  using Post = std::function<Result<std::string>(const std::string& verb, std::string body)>;
  // Runs on one of the threads, and returns what the engine's thread is then to do.
  using Job = std::function<std::function<void()>(const Post&)>;

  // `wake` is called, on any thread, when Deliver has work.
  [[nodiscard]] static Result<std::unique_ptr<ExtenderClient>> Make(Extender config, std::function<void()> wake);
  ~ExtenderClient();

  const Extender& config() const { return config_; }
  // Only while `owner` lives is the job begun, or its outcome delivered.
  void Submit(Lane lane, std::weak_ptr<const void> owner, Job job);
  // Carries out the outcomes of the jobs that have ended.
  void Deliver();

 private:
  struct Queue {
    std::deque<std::pair<std::weak_ptr<const void>, Job>> jobs;
    size_t idle_threads = 0;
    std::vector<std::jthread> threads;
  };

  ExtenderClient(Extender config, RestConfig rest_config, std::function<void()> wake)
      : config_(std::move(config)), server_(std::move(rest_config)), wake_(std::move(wake)) {}

  void Work(Queue& queue, const std::stop_token& stop);
  Result<std::string> Call(Client& client, const std::string& verb, std::string body) const;

  const Extender config_;
  ApiServer server_;
  std::function<void()> wake_;
  std::mutex mutex_;
  std::condition_variable_any submitted_;
  std::vector<std::pair<std::weak_ptr<const void>, std::function<void()>>> outcomes_;
  std::stop_source stop_;
  Queue questions_;
  Queue binds_;
};

using ExtenderClients = std::vector<std::unique_ptr<ExtenderClient>>;

// For those of `extenders` that have a verb.
[[nodiscard]] Result<ExtenderClients> MakeExtenderClients(const std::vector<Extender>& extenders,
                                                          const std::function<void()>& wake);

}  // namespace stowage
