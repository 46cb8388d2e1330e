#include "kube/transport.h"

#include <algorithm>
#include <mutex>
#include <vector>

#include "kube/transfer.h"

namespace stowage {
namespace {

CURLM* NewConnectionCache() {
  // One connection serves while the server speaks HTTP/2. The cap matters behind a proxy that does not.
  constexpr long kMostConnections = 128;
  CURLM* multi = curl_multi_init();
  curl_multi_setopt(multi, CURLMOPT_MAX_HOST_CONNECTIONS, kMostConnections);
  curl_multi_setopt(multi, CURLMOPT_MAXCONNECTS, kMostConnections);
  return multi;
}

}  // namespace

struct Transport::State {
  struct Unsent {
    const Request* request;
    Done done;
    BodyReader reader;
  };

  ApiServer& server;
  Mode mode;
  Route route{server.rest_config};
  std::mutex multi_mutex;  // Keeps Wake off a handle that is being replaced.
  CURLM* multi = NewConnectionCache();
  std::vector<Unsent> awaiting_credential;
  std::vector<std::unique_ptr<Transfer>> active;
  std::vector<std::unique_ptr<Transfer>> idle;
  std::vector<std::function<void()>> reports;
};

Transport::Transport(ApiServer& server, Mode mode) {
  [[maybe_unused]] static const CURLcode initialized = curl_global_init(CURL_GLOBAL_DEFAULT);
  state_ = std::make_unique<State>(server, mode);
}

Transport::~Transport() {
  Abandon();
  state_->idle.clear();
  curl_multi_cleanup(state_->multi);
}

void Transport::Start(const Request& request, Done done, BodyReader reader) {
  State& state = *state_;
  if (!state.server.credentials.IsReady(request.timeout / 2)) {
    return state.awaiting_credential.push_back({&request, std::move(done), std::move(reader)});
  }
  if (state.idle.empty()) state.idle.push_back(std::make_unique<Transfer>(state.server, state.route, state.mode));
  Transfer& transfer = *state.idle.back();
  if (const Result<> prepared = transfer.Prepare(request, std::move(done), std::move(reader)); !prepared) {
    state.reports.push_back(transfer.FinishUnanswered(prepared.error().message));
    return;
  }
  curl_multi_add_handle(state.multi, transfer.handle());
  state.active.push_back(std::move(state.idle.back()));
  state.idle.pop_back();
}

void Transport::Advance() {
  State& state = *state_;
  for (State::Unsent& unsent : std::exchange(state.awaiting_credential, {})) {
    Start(*unsent.request, std::move(unsent.done), std::move(unsent.reader));
  }
  int count = 0;
  curl_multi_perform(state.multi, &count);
  while (const CURLMsg* message = curl_multi_info_read(state.multi, &count)) {
    const auto finished = std::ranges::find(state.active, message->easy_handle, &Transfer::handle);
    state.reports.push_back((*finished)->Finish(message->data.result));
    curl_multi_remove_handle(state.multi, (*finished)->handle());
    state.idle.push_back(std::move(*finished));
    state.active.erase(finished);
  }
  for (const std::function<void()>& report : std::exchange(state.reports, {})) report();
}

void Transport::Wait(Duration longest) {
  using namespace std::chrono_literals;
  if (!state_->reports.empty()) return;
  const Duration bounded = std::clamp<Duration>(longest, 0s, state_->awaiting_credential.empty() ? 60'000ms : 20ms);
  const auto millis = static_cast<int>(std::chrono::ceil<std::chrono::milliseconds>(bounded).count());
  curl_multi_poll(state_->multi, nullptr, 0, millis, nullptr);
}

void Transport::Wake() {
  const std::scoped_lock lock(state_->multi_mutex);
  curl_multi_wakeup(state_->multi);
}

bool Transport::IsIdle() const { return state_->active.empty(); }

// libcurl has no call that closes an HTTP/2 connection, but for ending the handle that owns it.
void Transport::Reconnect() {
  State& state = *state_;
  for (std::unique_ptr<Transfer>& transfer : std::exchange(state.active, {})) {
    state.reports.push_back(transfer->FinishUnanswered("the connection went silent"));
    curl_multi_remove_handle(state.multi, transfer->handle());
    state.idle.push_back(std::move(transfer));
  }
  const std::scoped_lock lock(state.multi_mutex);
  curl_multi_cleanup(std::exchange(state.multi, NewConnectionCache()));
  curl_multi_wakeup(state.multi);  // In case the old handle took one with it.
}

void Transport::Abandon() {
  for (const auto& transfer : state_->active) curl_multi_remove_handle(state_->multi, transfer->handle());
  state_->active.clear();
  state_->awaiting_credential.clear();
  state_->reports.clear();
}

}  // namespace stowage
