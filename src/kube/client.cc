#include "kube/client.h"

namespace stowage {

Client::Client(ApiServer& server, std::stop_token stop)
    : url_(server.rest_config.server),
      transport_(server, Transport::Mode::kSerial),
      stop_(std::move(stop)),
      dead_after_(server.keepalive.DeadAfter()) {}

Response Client::Call(const Request& request, const Transport::BodyReader& reader) {
  for (int attempts = 1;; ++attempts) {
    Response response = CallOnLiveConnection(request, reader);
    const std::optional<Duration> delay = RetryDelay(request, response, attempts);
    if (!delay || !SleepFor(*delay, stop_)) return response;
  }
}

// A slow server cannot be told from a dead connection, so only a new connection is given all the time allowed.
Response Client::CallOnLiveConnection(const Request& request, const Transport::BodyReader& reader) {
  if (is_connected_ && request.longest_silence > dead_after_) {
    Request impatient = request;
    impatient.longest_silence = dead_after_;
    if (Response response = CallOnce(impatient, reader); !response.timed_out) return response;
  }
  return CallOnce(request, reader);
}

Response Client::CallOnce(const Request& request, const Transport::BodyReader& reader) {
  const std::stop_callback wake(stop_, [this] { transport_.Wake(); });
  std::optional<Response> reply;
  transport_.Start(request, [&](Response response) { reply = std::move(response); }, reader);
  while (!stop_.stop_requested()) {
    transport_.Advance();
    is_connected_ = reply && reply->status != Response::kNone;
    if (reply) return std::move(*reply);
    transport_.Wait(request.timeout);
  }
  transport_.Abandon();
  return {.body = "stopped"};
}

}  // namespace stowage
