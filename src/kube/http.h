#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "base/result.h"
#include "decode/object_decoder.h"
#include "syntax/document.h"

namespace stowage {

inline constexpr std::string_view kJsonContent = "application/json";
inline constexpr std::string_view kProtobufContent = "application/vnd.kubernetes.protobuf";
inline constexpr std::string_view kMergePatch = "application/merge-patch+json";
inline constexpr std::string_view kStrategicMergePatch = "application/strategic-merge-patch+json";

struct Request {
  std::string method = "GET";
  std::string path;  // With its query.
  std::string body;
  std::string_view content_type = kJsonContent;
  Duration timeout = std::chrono::seconds(30);
  // Whether a 429 is waited out. An eviction wants to hear of it, since that is how a disruption budget refuses.
  bool waits_when_throttled = true;
  // For a long reply: how long it may pause, or take to begin. Zero leaves only `timeout`.
  Duration longest_silence{};
  // Hears how much of a successful reply has come so far.
  std::function<void(size_t bytes)> on_progress;
  size_t longest_reply = SIZE_MAX;  // In bytes. A longer one counts as none.
  std::string_view accept = kJsonContent;
};

struct Response {
  enum Status {
    kNone = 0,  // No whole reply came. The request may still have taken effect.
    kUnauthorized = 401,
    kForbidden = 403,
    kNotFound = 404,
    kTimeout = 408,
    kConflict = 409,
    kGone = 410,
    kInvalid = 422,
    kThrottled = 429,
    kGatewayTimeout = 504,
  };

  int status = kNone;
  std::string body;  // Where no reply came, the reason.
  std::optional<Duration> retry_after;
  Duration elapsed{};
  bool timed_out = false;  // Why no reply came.

  bool ok() const { return status >= 200 && status < 300; }
  // Whether the server turned the request down, and would do so again.
  bool refused() const {
    return status >= 300 && status < 500 && status != kUnauthorized && status != kTimeout && status != kThrottled;
  }
  // Whether an admission webhook or policy stopped the request, before anything was stored. It may give any status.
  bool StoppedByAdmission() const;
  // Whether the API server itself says that the object does not exist. A webhook or a gateway may answer 404 too.
  bool SaysObjectIsMissing() const;
  // The status with the server's own message, for a log or an error.
  std::string Describe() const;
  // The body of a successful reply.
  [[nodiscard]] Result<Document> Json() const;
};

// How long to wait before sending `request` again after its `attempts`th reply. Nothing if the reply stands.
std::optional<Duration> RetryDelay(const Request& request, const Response& response, int attempts);

std::string UrlEscaped(std::string_view text);

// Whether every API server has the kind, so that a 404 for its list comes from a wrong URL or from a gateway.
bool IsAlwaysServed(const KindInfo& kind);

// The path of all objects of a kind, in every namespace.
std::string CollectionPath(const KindInfo& kind);
std::string ObjectPath(const KindInfo& kind, const ObjectMeta& meta);

}  // namespace stowage
