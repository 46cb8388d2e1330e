#include "kube/access_review.h"

#include "kube/log.h"
#include "syntax/json_writer.h"

namespace stowage {
namespace {

Result<Document> PostReview(ApiServer& server, const std::stop_token& stop, std::string path, JsonWriter& spec) {
  const Request request{.method = "POST",
                        .path = std::move(path),
                        .body = JsonWriter().BeginObject().Key("spec").Raw(spec.Take()).EndObject().Take(),
                        .timeout = std::chrono::seconds(10),
                        .waits_when_throttled = false};
  return Client(server, stop).Call(request).Json();
}

}  // namespace

AccessReview::AccessReview(ApiServer& authenticator, ApiServer& authorizer, const std::stop_token& stop)
    : authenticator_(authenticator), authorizer_(authorizer), stop_(stop) {}

std::optional<AccessReview::Verdict> AccessReview::Remembered(const std::string& token, const std::string& path) {
  constexpr size_t kMostVerdicts = 256;
  const std::scoped_lock lock(mutex_);
  if (Clock::now() >= forget_at_ || verdicts_.size() >= kMostVerdicts) {
    verdicts_.clear();
    forget_at_ = Clock::now() + std::chrono::seconds(10);
  }
  const Verdict* known = FindOrNull(verdicts_, std::pair(token, path));
  return known ? std::optional(*known) : std::nullopt;
}

AccessReview::Verdict AccessReview::MayGet(const std::string& token, const std::string& path) {
  if (token.empty()) return Verdict::kUnauthenticated;
  if (const std::optional<Verdict> known = Remembered(token, path)) return *known;
  if (!turns_.try_acquire_for(std::chrono::seconds(2))) return Verdict::kUnknown;
  const Result<Verdict> verdict = Ask(token, path);
  turns_.release();
  const std::scoped_lock lock(mutex_);
  if (verdict) return verdicts_[{token, path}] = *verdict;
  Log(Severity::kWarning, "Cannot check a caller", {{"path", path}, {"error", verdict.error().message}});
  return Verdict::kUnknown;
}

Result<AccessReview::Verdict> AccessReview::Ask(const std::string& token, const std::string& path) {
  JsonWriter who;
  who.BeginObject().Member("token", token).EndObject();
  STOWAGE_ASSIGN(const Document caller,
                 PostReview(authenticator_, stop_, "/apis/authentication.k8s.io/v1/tokenreviews", who));
  if (!Field(caller)["status"]["authenticated"].Bool()) return Verdict::kUnauthenticated;

  const Field user = Field(caller)["status"]["user"];
  JsonWriter what;
  what.BeginObject().Member("user", user["username"]);
  for (const std::string_view key : {"uid", "groups", "extra"}) what.Member(key, user[key]);
  what.BeginObject("nonResourceAttributes").Member("verb", "get").Member("path", path).EndObject().EndObject();
  STOWAGE_ASSIGN(const Document review,
                 PostReview(authorizer_, stop_, "/apis/authorization.k8s.io/v1/subjectaccessreviews", what));
  return Field(review)["status"]["allowed"].Bool() ? Verdict::kAllowed : Verdict::kForbidden;
}

}  // namespace stowage
