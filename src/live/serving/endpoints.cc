#include "live/serving/endpoints.h"

#include <algorithm>

namespace stowage {

HttpsServer::Reply Endpoints::operator()(const HttpsServer::Call& call) const {
  const std::string& path = call.path;
  if (path == "/metrics" && metrics_) return ServeMetrics(call);
  if (path != "/healthz" && path != "/livez" && path != "/readyz") {
    return {404, metrics_ ? "the paths are /healthz, /livez, /readyz and /metrics\n"
                          : "the paths are /healthz, /livez and /readyz\n"};
  }
  if (Clock::now() > health_.stuck_at.load()) return {500, "the engine is stuck\n"};
  if (path == "/readyz" && !health_.ready) return {500, "the cluster is not loaded, or cannot be reached\n"};
  return {200, "ok"};
}

HttpsServer::Reply Endpoints::ServeMetrics(const HttpsServer::Call& call) const {
  const std::string& path = call.path;
  using Verdict = AccessReview::Verdict;
  const bool is_open = std::ranges::any_of(open_paths_, [&](std::string_view open) {
    return open.ends_with('*') ? path.starts_with(open.substr(0, open.size() - 1)) : path == open;
  });
  if (is_open) return {200, metrics_->Text()};
  const std::optional<AccessReview::User> user = certificates_.Identify(call);
  const Verdict verdict = user ? review_.MayGet(*user, path) : review_.MayGet(call.bearer_token, path);
  if (verdict == Verdict::kAllowed) return {200, metrics_->Text()};
  if (verdict == Verdict::kUnauthenticated)
    return {401, "send a bearer token that the API server accepts, or a trusted certificate\n"};
  if (verdict == Verdict::kForbidden) return {403, "the caller needs get on the nonResourceURL /metrics\n"};
  return {503, "the API server could not check the caller\n"};
}

}  // namespace stowage
