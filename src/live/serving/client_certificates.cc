#include "live/serving/client_certificates.h"

#include <algorithm>
#include <charconv>

#include "base/text.h"
#include "kube/log.h"
#include "kube/secret_text.h"
#include "syntax/json_parser.h"

namespace stowage {
namespace {

Result<> ReadAuthorities(const std::string& file, std::string& authorities) {
  if (file.empty()) return {};
  STOWAGE_ASSIGN(std::string pem, ReadSecretFile(file));
  if (!HoldsCertificate(pem)) return Fail("{}: holds no PEM certificate", file);
  authorities = std::move(pem);
  return {};
}

// The ConfigMap's lists are JSON within text.
std::vector<std::string> ListInText(Field field) {
  JsonParser parser;
  const Result<const Document*> list = parser.Parse(field.Text(), field.key());
  return list ? Field(**list).Strings() : std::vector<std::string>();
}

std::vector<std::string> HeaderValues(const HttpsServer::Call& call, const std::vector<std::string>& names) {
  std::vector<std::string> values;
  for (const std::string& name : names) {
    for (const Label& header : call.headers) {
      if (header.key == LowerCased(name) && !header.value.empty()) values.push_back(header.value);
    }
  }
  return values;
}

std::string PercentDecoded(std::string_view text) {
  std::string decoded;
  for (size_t i = 0; i < text.size(); ++i) {
    unsigned char byte = 0;
    const char* digits = text.data() + i + 1;
    const bool is_escape =
        text[i] == '%' && i + 2 < text.size() && std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    decoded += is_escape ? static_cast<char>(byte) : text[i];
    if (is_escape) i += 2;
  }
  return decoded;
}

std::optional<AccessReview::User> UserNamedBy(const FrontProxy& proxy, const HttpsServer::Call& call) {
  const std::vector<std::string> names = HeaderValues(call, proxy.username_headers);
  const std::vector<std::string> uids = HeaderValues(call, proxy.uid_headers);
  if (names.empty()) return std::nullopt;
  AccessReview::User user{names[0], uids.empty() ? "" : uids[0], HeaderValues(call, proxy.group_headers)};
  for (const std::string& prefix : proxy.extra_prefixes) {
    for (const Label& header : call.headers) {
      if (header.key.starts_with(LowerCased(prefix)))
        user.extra[PercentDecoded(std::string_view(header.key).substr(prefix.size()))].push_back(header.value);
    }
  }
  return user;
}

}  // namespace

std::string LowerCased(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

Result<> ClientCertificates::ReadFiles() {
  STOWAGE_TRY(ReadAuthorities(options_.authority_file, trust_.authorities));
  return ReadAuthorities(options_.proxy_authority_file, trust_.proxy_authorities);
}

Result<> ClientCertificates::LookUp() {
  if (!options_.looks_up || (!options_.authority_file.empty() && !options_.proxy_authority_file.empty())) return {};
  const Response reply =
      Client(server_, stop_)
          .Call({.path = "/api/v1/namespaces/kube-system/configmaps/extension-apiserver-authentication",
                 .timeout = std::chrono::seconds(5),
                 .waits_when_throttled = false});
  const Result<Document> found = reply.SaysObjectIsMissing() ? Document() : reply.Json();
  if (!found) {
    return Fail(
        Error{"cannot read the ConfigMap kube-system/extension-apiserver-authentication: " + found.error().message,
              reply.refused() ? Error::Kind::kBadInput : Error::Kind::kUnreachable});
  }
  const Field data = Field(*found)["data"];
  if (options_.authority_file.empty()) trust_.authorities = data["client-ca-file"].Text();
  if (!options_.proxy_authority_file.empty()) return {};
  trust_.proxy_authorities = data["requestheader-client-ca-file"].Text();
  trust_.proxy = {ListInText(data["requestheader-allowed-names"]), ListInText(data["requestheader-username-headers"]),
                  ListInText(data["requestheader-uid-headers"]), ListInText(data["requestheader-group-headers"]),
                  ListInText(data["requestheader-extra-headers-prefix"])};
  return {};
}

Result<> ClientCertificates::Check() {
  const std::scoped_lock lock(mutex_);
  STOWAGE_TRY(ReadFiles());
  // A server that is not up yet is asked again when a certificate comes.
  const Result<> found = options_.tolerates_lookup_failure ? Result<>() : LookUp();
  if (found || found.error().kind == Error::Kind::kUnreachable) return {};
  return FailToReach(
      "{}; bind the role extension-apiserver-authentication-reader, or pass --authentication-skip-lookup",
      found.error().message);
}

ClientCertificates::Trust ClientCertificates::CurrentTrust() {
  const std::scoped_lock lock(mutex_);
  if (Clock::now() < refresh_at_) return trust_;
  for (const Result<>& read : {ReadFiles(), LookUp()}) {
    if (!read) Log(Severity::kWarning, "Cannot refresh the authorities for clients", {{"error", read.error().message}});
  }
  refresh_at_ = Clock::now() + std::chrono::seconds(10);
  return trust_;
}

std::optional<AccessReview::User> ClientCertificates::Identify(const HttpsServer::Call& call) {
  if (call.certificates.empty()) return std::nullopt;
  const Trust trust = CurrentTrust();
  std::optional<AccessReview::User> user;
  const std::optional<CertificateSubject> proxy = VerifyClient(call.certificates, trust.proxy_authorities);
  if (proxy && (trust.proxy.allowed_names.empty() || Contains(trust.proxy.allowed_names, proxy->common_name)))
    user = UserNamedBy(trust.proxy, call);
  if (!user) {
    const std::optional<CertificateSubject> subject = VerifyClient(call.certificates, trust.authorities);
    if (!subject || subject->common_name.empty()) return std::nullopt;
    user = {.name = subject->common_name, .groups = subject->organizations};
  }
  if (user->name != "system:anonymous" && !Contains(user->groups, "system:unauthenticated"))
    user->groups.emplace_back("system:authenticated");
  return user;
}

}  // namespace stowage
