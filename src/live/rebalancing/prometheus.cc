#include "live/rebalancing/prometheus.h"

#include <charconv>

#include "base/text.h"
#include "kube/client.h"
#include "kube/secret_text.h"

namespace stowage {
namespace {

Result<std::string> ReadPrometheusToken(const PrometheusProvider& provider, RestConfig rest_config,
                                        const std::stop_token& stop) {
  const std::string secret = ObjectKey(provider.secret_namespace, provider.secret_name);
  ApiServer server(std::move(rest_config));
  const Response reply =
      Client(server, stop)
          .Call({.path = fmt::format("/api/v1/namespaces/{}/secrets/{}", UrlEscaped(provider.secret_namespace),
                                     UrlEscaped(provider.secret_name))});
  if (!reply.ok()) return FailToReach("cannot read the Secret {} for Prometheus: {}", secret, reply.Describe());
  STOWAGE_ASSIGN(const Document document, reply.Json());
  const std::optional<std::string> token = DecodeBase64(Field(document)["data"]["prometheusAuthToken"].Text());
  if (!token || token->empty())
    return Fail("the Secret {} has no key prometheusAuthToken; put the token there", secret);
  return std::string(Trim(*token));
}

Result<RestConfig> PrometheusAccess(const PrometheusProvider& provider,
                                    const std::function<Result<RestConfig>()>& cluster, const std::stop_token& stop) {
  constexpr const char* kOwnToken = "/var/run/secrets/kubernetes.io/serviceaccount/token";
  RestConfig rest_config{.server = provider.url.substr(0, provider.url.find_last_not_of('/') + 1)};
  const bool is_secure = provider.url.starts_with("https://");
  if (!is_secure && provider.secret_name.empty()) return rest_config;
  const Result<RestConfig> own = cluster();
  if (own) {  // A Prometheus within the cluster often has its certificate from the cluster's authority.
    rest_config.authority_pem = own->authority_pem;
    rest_config.also_trusts_system = true;
  }
  if (!provider.secret_name.empty()) {
    if (!own) return Fail(own.error());
    STOWAGE_ASSIGN(rest_config.user.token, ReadPrometheusToken(provider, *own, stop));
  } else if (own && own->user.token_file == kOwnToken) {
    // In a pod, its service account stands in, as upstream's does. A person's own credentials never leave for
    // Prometheus.
    rest_config.user.token_file = kOwnToken;
  }
  return rest_config;
}

}  // namespace

Result<PrometheusSamples::mapped_type> DecodeNodeSamples(Field reply) {
  if (reply["data"]["resultType"].Text() != "vector")
    return Fail("the answer is not an instant vector; ask for one value for each node");
  PrometheusSamples::mapped_type samples;
  for (const Field sample : reply["data"]["result"].Items()) {
    const std::string node = sample["metric"]["instance"].String();
    if (node.empty()) return Fail("a sample has no label \"instance\"; put the node's name there");
    std::string_view text;
    for (const Field item : sample["value"].Items()) text = item.Text();  // The time, then the value.
    double value = -1;
    std::from_chars(text.data(), text.data() + text.size(), value);
    if (!(value >= 0 && value <= 1)) return Fail("the value for {} is \"{}\"; it must be from 0 to 1", node, text);
    if (!samples.emplace(node, value).second)
      return Fail("there are several samples for {}; aggregate by instance", node);
  }
  STOWAGE_TRY(reply.Status());
  return samples;
}

Result<PrometheusSamples> QueryPrometheus(const MetricsSources& sources,
                                          const std::function<Result<RestConfig>()>& cluster,
                                          const std::stop_token& stop) {
  PrometheusSamples answers;
  if (sources.prometheus_queries.empty()) return answers;
  STOWAGE_ASSIGN(RestConfig rest_config, PrometheusAccess(*sources.prometheus, cluster, stop));
  ApiServer server(std::move(rest_config));
  Client client(server, stop);
  for (const std::string& query : sources.prometheus_queries) {
    const Response reply = client.Call({.path = "/api/v1/query?query=" + UrlEscaped(query)});
    if (!reply.ok()) return FailToReach("Prometheus at {}: {}", client.url(), reply.Describe());
    const auto samples =
        reply.Json().and_then([](const Document& document) { return DecodeNodeSamples(Field(document)); });
    if (!samples) return Fail("Prometheus query {}: {}", query, samples.error().message);
    answers.emplace(query, *samples);
  }
  return answers;
}

}  // namespace stowage
