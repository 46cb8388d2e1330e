#include "kube/client.h"

namespace stowage {

Client::Client(ApiServer& server, std::stop_token stop)
    : url_(server.rest_config.server), transport_(server, Transport::Mode::kSerial), stop_(std::move(stop)) {}

Response Client::Call(const Request& request, const Transport::BodyReader& reader) {
  for (int attempts = 1;; ++attempts) {
    Response response = CallOnce(request, reader);
    const std::optional<Duration> delay = RetryDelay(request, response, attempts);
    if (!delay || !SleepFor(*delay, stop_)) return response;
  }
}

Response Client::CallOnce(const Request& request, const Transport::BodyReader& reader) {
  const std::stop_callback wake(stop_, [this] { transport_.Wake(); });
  std::optional<Response> reply;
  transport_.Start(request, [&](Response response) { reply = std::move(response); }, reader);
  while (!stop_.stop_requested()) {
    transport_.Advance();
    if (reply) return std::move(*reply);
    transport_.Wait(request.timeout);
  }
  transport_.Abandon();
  return {.body = "stopped"};
}

}  // namespace stowage
