#include "cli/serving_flags.h"

#include "base/text.h"
#include "cli/rebalancing_flags.h"
#include "kube/kubeconfig.h"
#include "kube/log.h"
#include "syntax/config_file.h"

namespace stowage {
namespace {

std::vector<std::string> CommaSeparated(const std::vector<std::string>& lists,
                                        std::vector<std::string> otherwise = {}) {
  if (lists.empty()) return otherwise;
  std::vector<std::string> items;
  for (const std::string& list : lists) {
    for (const std::string_view item : Split(list, ",")) {
      if (!Trim(item).empty()) items.emplace_back(Trim(item));
    }
  }
  return items;
}

Result<TlsOptions::KeyPair> ParseNamedCertificate(const std::string& text) {
  const size_t colon = text.find(':');
  const std::vector<std::string> files = CommaSeparated({text.substr(0, colon)});
  if (files.size() != 2) return Fail("--tls-sni-cert-key: \"{}\" is not CERT,KEY or CERT,KEY:NAME,...", text);
  return TlsOptions::KeyPair{files[0], files[1],
                             CommaSeparated({colon == std::string::npos ? "" : LowerCased(text.substr(colon + 1))})};
}

// Reads "metric,label=a,b,metric,label=c", with or without quotes. The word with the "=" is a label, and the one before
// it a metric.
Result<> ParseAllowedLabels(std::string text, MetricLimits& limits) {
  std::erase_if(text, [](char c) { return c == '\'' || c == '"'; });
  const std::vector<std::string> words = CommaSeparated({text});
  std::vector<std::string>* values = nullptr;
  for (size_t i = 0; i < words.size(); ++i) {
    const size_t equals = i + 1 < words.size() ? words[i + 1].find('=') : std::string::npos;
    if (Contains(words[i], '=') || (equals == std::string::npos && !values))
      return Fail("--allow-metric-labels: \"{}\" is not METRIC,LABEL=VALUE,...", text);
    if (equals == std::string::npos) {
      values->push_back(words[i]);
      continue;
    }
    values = &limits.allowed_values[words[i] + "," + words[i + 1].substr(0, equals)];
    *values = {words[++i].substr(equals + 1)};
  }
  return {};
}

}  // namespace

std::vector<Flag> ServingFlags::Flags() {
  TlsOptions& tls = serving_.tls;
  return {
      {"--bind-address", &serving_.address, "IP", "Where to serve probes and metrics. Default: 0.0.0.0"},
      {"--secure-port", &port_, "PORT", "0 for none. Default: 10259"},
      {"--permit-port-sharing", &serving_.shares_port, "", "Let other processes listen on the port too"},
      {"--tls-cert-file", &tls.certificate.certificate_file, "FILE", "Default: a self-signed certificate"},
      {"--tls-private-key-file", &tls.certificate.key_file, "FILE", "The key of --tls-cert-file"},
      {"--cert-dir", &tls.folder, "PATH", "Where the self-signed certificate is kept. Default: in memory"},
      {"--tls-sni-cert-key", &named_certificates_, "CERT,KEY[:NAMES]", "A certificate for some names. Repeatable"},
      {"--tls-min-version", &least_tls_version_, "VERSION", "VersionTLS12 or VersionTLS13. Default: VersionTLS12"},
      {"--tls-cipher-suites", &cipher_suites_, "A,B", "For TLS 1.2, by Go's names"},
      {"--tls-curve-preferences", &curves_, "N,N", "The key exchanges to allow, by Go's numbers"},
      {"--client-ca-file", &certificates_.authority_file, "FILE",
       "The authorities of the certificates sent to /metrics"},
      {"--requestheader-client-ca-file", &certificates_.proxy_authority_file, "FILE",
       "The authorities of proxies that name the caller in headers"},
      {"--requestheader-allowed-names", &proxy_names_, "A,B", "Those proxies' common names. Default: any"},
      {"--requestheader-username-headers", &username_headers_, "A,B", "Default: x-remote-user"},
      {"--requestheader-uid-headers", &uid_headers_, "A,B", "Default: none"},
      {"--requestheader-group-headers", &group_headers_, "A,B", "Default: x-remote-group"},
      {"--requestheader-extra-headers-prefix", &extra_prefixes_, "A,B", "Default: x-remote-extra-"},
      {"--authentication-kubeconfig", &authentication_kubeconfig_, "FILE",
       "Checks the tokens sent to /metrics, and looks up the cluster's authorities"},
      {"--authentication-skip-lookup", &skips_lookup_, "", "Do not look them up"},
      {"--authentication-tolerate-lookup-failure", &certificates_.tolerates_lookup_failure, "",
       "Start even if that is forbidden. Default: true"},
      {"--authentication-token-webhook-cache-ttl", &token_lifetime_, "DURATION", "Default: 10s"},
      {"--authorization-kubeconfig", &authorization_kubeconfig_, "FILE", "Checks who may read /metrics"},
      {"--authorization-webhook-cache-authorized-ttl", &allowed_lifetime_, "DURATION", "Default: 10s"},
      {"--authorization-webhook-cache-unauthorized-ttl", &forbidden_lifetime_, "DURATION", "Default: 10s"},
      {"--authorization-always-allow-paths", &open_paths_, "A,B", "Paths that anyone may read, besides the probes"},
      {"--disable-metrics", &disables_metrics_, "", "Serve only the probes"},
      {"--disabled-metrics", &disabled_metrics_, "A,B", "Metrics to leave out"},
      {"--allow-metric-labels", &allowed_labels_, "METRIC,LABEL=A,B", "The values that a label may have. Repeatable"},
      {"--allow-metric-labels-manifest", &allowed_labels_file_, "FILE", "The same as a YAML map"},
  };
}

Result<> ServingFlags::ApplyTo(TlsOptions& tls) const {
  if (tls.certificate.certificate_file.empty() != tls.certificate.key_file.empty())
    return Fail("--tls-cert-file and --tls-private-key-file must be given together");
  const std::string& version = least_tls_version_;
  tls.needs_version_13 = version == "VersionTLS13";
  if (version == "VersionTLS10" || version == "VersionTLS11") {
    Log(Severity::kWarning, "A flag has no effect",
        {{"flag", "--tls-min-version"}, {"reason", "nothing below TLS 1.2 is served"}});
  } else if (!version.empty() && version != "VersionTLS12" && !tls.needs_version_13) {
    return Fail("--tls-min-version: \"{}\" is unknown; use VersionTLS12 or VersionTLS13", version);
  }
  tls.cipher_suites = CommaSeparated(cipher_suites_);
  tls.curves = CommaSeparated(curves_);
  for (const std::string& text : named_certificates_) {
    STOWAGE_ASSIGN(tls.by_name.emplace_back(), ParseNamedCertificate(text));
  }
  return {};
}

Result<> ServingFlags::ApplyTo(MetricLimits& limits) const {
  limits.disabled = CommaSeparated(disabled_metrics_);
  for (const std::string& text : allowed_labels_) STOWAGE_TRY(ParseAllowedLabels(text, limits));
  if (!allowed_labels_.empty() || allowed_labels_file_.empty()) return {};
  STOWAGE_ASSIGN(const std::vector<Document> documents, ReadDocuments(allowed_labels_file_));
  for (const Document& document : documents) {
    for (const Field entry : Field(document).Members()) {
      const std::vector<std::string> key = CommaSeparated({std::string(entry.key())});
      if (key.size() != 2) entry.Reject("is not a metric and a label; write METRIC,LABEL: VALUE,...");
      limits.allowed_values[Join(key, ",")] = CommaSeparated({entry.String()});
    }
    STOWAGE_TRY(document.Status());
  }
  return {};
}

Result<> ServingFlags::ApplyToCallers(DaemonOptions& options) const {
  const FrontProxy usual;
  options.client_certificates = certificates_;
  options.client_certificates.looks_up = !authentication_kubeconfig_.empty() && !skips_lookup_;
  options.client_certificates.proxy = {
      CommaSeparated(proxy_names_), CommaSeparated(username_headers_, usual.username_headers),
      CommaSeparated(uid_headers_), CommaSeparated(group_headers_, usual.group_headers),
      CommaSeparated(extra_prefixes_, usual.extra_prefixes)};
  options.serving.tls.asks_for_certificates = options.client_certificates.TrustsAny();
  options.open_paths = CommaSeparated(open_paths_);
  ReviewLifetimes& lifetimes = options.review_lifetimes;
  STOWAGE_ASSIGN(lifetimes.token,
                 DurationFlag("--authentication-token-webhook-cache-ttl", token_lifetime_, lifetimes.token));
  STOWAGE_ASSIGN(lifetimes.allowed,
                 DurationFlag("--authorization-webhook-cache-authorized-ttl", allowed_lifetime_, lifetimes.allowed));
  STOWAGE_ASSIGN(lifetimes.forbidden, DurationFlag("--authorization-webhook-cache-unauthorized-ttl",
                                                   forbidden_lifetime_, lifetimes.forbidden));
  if (!authentication_kubeconfig_.empty()) {
    STOWAGE_ASSIGN(options.authentication, LoadRestConfig({authentication_kubeconfig_}));
  }
  if (!authorization_kubeconfig_.empty()) {
    STOWAGE_ASSIGN(options.authorization, LoadRestConfig({authorization_kubeconfig_}));
  }
  return {};
}

Result<> ServingFlags::ApplyTo(DaemonOptions& options) const {
  const int64_t port = port_.value_or(10259);
  if (port < 0 || port > 65535) return Fail("--secure-port: {} is not a port; use 1 to 65535, or 0 for none", port);
  options.serves_metrics = !disables_metrics_;
  options.serving = serving_;
  options.serving.port = static_cast<int>(port);
  if (serving_.address.empty()) options.serving.address = ServingOptions().address;
  STOWAGE_TRY(ApplyTo(options.serving.tls));
  STOWAGE_TRY(ApplyTo(options.metric_limits));
  return ApplyToCallers(options);
}

}  // namespace stowage
