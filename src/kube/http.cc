#include "kube/http.h"

#include <curl/curl.h>
#include <algorithm>
#include <cctype>
#include <memory>

#include "base/clock.h"
#include "base/text.h"
#include "syntax/json_parser.h"

namespace stowage {
namespace {

Result<Document> ParseReply(std::string_view body) {
  JsonParser parser;
  STOWAGE_ASSIGN(const Document* document, parser.Parse(body, "the API server's reply"));
  return Field(*document).Copy();
}

std::string GroupPath(const KindInfo& kind) {
  return fmt::format("/{}/{}", kind.api_version == "v1" ? "api" : "apis", kind.api_version);
}

}  // namespace

std::string Response::Describe() const {
  constexpr size_t kShown = 200;
  if (status == kNone) return body;
  const Result<Document> reply = ParseReply(body);
  const std::string_view start = Trim(std::string_view(body).substr(0, kShown));
  return fmt::format("{} (HTTP {})", Printable(reply ? Field(*reply)["message"].Text(start) : start), status);
}

bool Response::StoppedByAdmission() const {
  const auto says = [&](std::string_view words) { return body.find(words) != std::string::npos; };
  return status >= 400 && (says("calling webhook") || (says("admission webhook") && says("denied the request")) ||
                           (says("AdmissionPolicy") && says("denied request")));
}

bool Response::SaysObjectIsMissing() const {
  if (status != kNotFound || StoppedByAdmission()) return false;
  const Result<Document> reply = ParseReply(body);
  return reply && Field(*reply)["reason"].Text() == "NotFound" && !Field(*reply)["details"]["name"].Text().empty();
}

Result<Document> Response::Json() const {
  if (!ok()) return FailToReach("{}", Describe());
  return ParseReply(body);
}

std::optional<Duration> RetryDelay(const Request& request, const Response& response, int attempts) {
  using namespace std::chrono_literals;
  constexpr int kMostAttempts = 10;
  if (response.StoppedByAdmission()) return std::nullopt;  // It speaks of one object, not of the server's load.
  if (response.status == Response::kUnauthorized && attempts == 1) return 0s;  // With a fresh credential.
  const bool asks_for_patience =
      response.status == Response::kThrottled || (response.status >= 500 && response.retry_after);
  if (!asks_for_patience || !request.waits_when_throttled || attempts >= kMostAttempts) return std::nullopt;
  return Jittered(std::min<Duration>(response.retry_after.value_or(1s), 1min));
}

std::string UrlEscaped(std::string_view text) {
  if (text.empty()) return {};  // To curl, a length of 0 means that it must measure the text.
  const std::unique_ptr<char, decltype(&curl_free)> escaped(
      curl_easy_escape(nullptr, text.data(), static_cast<int>(text.size())), curl_free);
  if (!escaped) throw std::bad_alloc();
  return escaped.get();
}

bool IsAlwaysServed(const KindInfo& kind) {
  constexpr std::string_view kGroups[] = {
      "v1", "apps/v1", "batch/v1", "policy/v1", "node.k8s.io/v1", "scheduling.k8s.io/v1", "storage.k8s.io/v1"};
  return std::ranges::count(kGroups, kind.api_version) > 0;
}

std::string CollectionPath(const KindInfo& kind) { return fmt::format("{}/{}", GroupPath(kind), kind.plural); }

std::string ObjectPath(const KindInfo& kind, const ObjectMeta& meta) {
  if (!kind.namespaced) return fmt::format("{}/{}", CollectionPath(kind), UrlEscaped(meta.name));
  return fmt::format("{}/namespaces/{}/{}/{}", GroupPath(kind), UrlEscaped(meta.ns), kind.plural,
                     UrlEscaped(meta.name));
}

}  // namespace stowage
