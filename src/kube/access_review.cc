#include "kube/access_review.h"

#include <algorithm>

#include "kube/log.h"
#include "syntax/json_writer.h"

namespace stowage {
namespace {

Result<Document> PostReview(ApiServer& server, const std::stop_token& stop, std::string path, std::string_view spec) {
  const Request request{.method = "POST",
                        .path = std::move(path),
                        .body = JsonWriter().BeginObject().Key("spec").Raw(spec).EndObject().Take(),
                        .timeout = std::chrono::seconds(10),
                        .waits_when_throttled = false};
  return Client(server, stop).Call(request).Json();
}

std::string AccessReviewSpec(const AccessReview::User& user, const std::string& path) {
  JsonWriter json;
  json.BeginObject().Member("user", user.name).Member("uid", user.uid).ArrayMember("groups", user.groups);
  json.BeginObject("extra");
  for (const auto& [key, values] : user.extra) json.ArrayMember(key, values);
  json.EndObject().BeginObject("nonResourceAttributes").Member("verb", "get").Member("path", path);
  return json.EndObject().EndObject().Take();
}

}  // namespace

AccessReview::Verdict AccessReview::MayGet(const std::string& token, const std::string& path) {
  if (token.empty()) return Verdict::kUnauthenticated;
  return Review(path + ' ' + token, lifetimes_.token, [&] { return AskOfToken(token, path); });
}

AccessReview::Verdict AccessReview::MayGet(const User& user, const std::string& path) {
  const std::string spec = AccessReviewSpec(user, path);
  return Review(spec, Duration::max(), [&] { return Authorize(spec); });
}

AccessReview::Verdict AccessReview::Review(const std::string& key, Duration longest,
                                           const std::function<Result<Verdict>()>& ask) {
  constexpr size_t kMostVerdicts = 256;
  std::unique_lock lock(mutex_);
  if (const Remembered* known = FindOrNull(verdicts_, key); known && Clock::now() < known->until) return known->verdict;
  lock.unlock();
  if (!turns_.try_acquire_for(std::chrono::seconds(2))) return Verdict::kUnknown;
  const Result<Verdict> verdict = ask();
  turns_.release();
  if (!verdict) {
    Log(Severity::kWarning, "Cannot check a caller", {{"error", verdict.error().message}});
    return Verdict::kUnknown;
  }
  if (*verdict == Verdict::kAllowed) longest = std::min(longest, lifetimes_.allowed);
  if (*verdict == Verdict::kForbidden) longest = std::min(longest, lifetimes_.forbidden);
  lock.lock();
  if (verdicts_.size() >= kMostVerdicts) verdicts_.clear();
  verdicts_[key] = {*verdict, Clock::now() + longest};
  return *verdict;
}

Result<AccessReview::Verdict> AccessReview::AskOfToken(const std::string& token, const std::string& path) {
  STOWAGE_ASSIGN(const Document caller,
                 PostReview(authenticator_, stop_, "/apis/authentication.k8s.io/v1/tokenreviews",
                            JsonWriter().BeginObject().Member("token", token).EndObject().Take()));
  if (!Field(caller)["status"]["authenticated"].Bool()) return Verdict::kUnauthenticated;
  const Field found = Field(caller)["status"]["user"];
  User user{found["username"].String(), found["uid"].String(), found["groups"].Strings()};
  for (const Field extra : found["extra"].Members()) user.extra[std::string(extra.key())] = extra.Strings();
  return Authorize(AccessReviewSpec(user, path));
}

Result<AccessReview::Verdict> AccessReview::Authorize(const std::string& spec) {
  STOWAGE_ASSIGN(const Document review,
                 PostReview(authorizer_, stop_, "/apis/authorization.k8s.io/v1/subjectaccessreviews", spec));
  return Field(review)["status"]["allowed"].Bool() ? Verdict::kAllowed : Verdict::kForbidden;
}

}  // namespace stowage
