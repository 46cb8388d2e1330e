#include "kube/kubeconfig.h"

#include <cstdlib>
#include <filesystem>

#include "base/text.h"
#include "kube/http.h"
#include "kube/secret_text.h"
#include "syntax/config_file.h"
#include "syntax/json_writer.h"

namespace stowage {
namespace {

namespace fs = std::filesystem;

std::string_view EnvironmentValue(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

// A relative path starts from the folder of the file that names it.
std::string DecodePath(Field field) {
  if (field.Text().empty()) return {};
  return (fs::path(field.document().origin()).parent_path() / field.Text()).string();
}

Pem DecodePem(Field data, Field file) {
  std::optional<std::string> bytes = DecodeBase64(data.Text());
  if (!bytes) data.Reject("is not base64; encode the PEM text, or name its file in {}", file.key());
  return {.data = bytes.value_or(""), .file = DecodePath(file)};
}

// The body of the first entry called `name` in the list of clusters, contexts or users.
Result<Field> FindEntry(const std::vector<Document>& configs, std::string_view noun, std::string_view name) {
  const std::string list = fmt::format("{}s", noun);
  std::vector<std::string_view> names;
  for (const Document& config : configs) {
    for (const Field entry : Field(config)[list].Items()) {
      if (entry["name"].Text() == name) return entry[noun];
      names.push_back(entry["name"].Text());
    }
    STOWAGE_TRY(config.Status());
  }
  const std::string hint = Suggest(name, names, names.empty() ? "" : "; there are " + Join(names, ", "));
  return Fail("{}: no {} is named \"{}\"{}", configs[0].origin(), noun, name, hint);
}

Result<RestConfig> DecodeCluster(Field cluster) {
  RestConfig rest_config{.server = cluster["server"].Required().String(),
                         .skips_verification = cluster["insecure-skip-tls-verify"].Bool(),
                         .tls_server_name = cluster["tls-server-name"].String(),
                         .proxy_url = cluster["proxy-url"].String(),
                         .compresses = !cluster["disable-compression"].Bool()};
  if (rest_config.server.find("://") == std::string::npos) rest_config.server.insert(0, "https://");
  if (!rest_config.server.starts_with("https://") && !rest_config.server.starts_with("http://")) {
    cluster["server"].Reject("must start with https:// or http://");
  }
  if (Contains(rest_config.server, '@')) cluster["server"].Reject("must not hold a user name or a password");
  // kubectl lets a SOCKS proxy resolve names, which curl spells with an "h".
  if (rest_config.proxy_url.starts_with("socks5://"))
    rest_config.proxy_url.insert(rest_config.proxy_url.find(':'), "h");
  while (rest_config.server.ends_with('/')) rest_config.server.pop_back();
  const Pem authority = DecodePem(cluster["certificate-authority-data"], cluster["certificate-authority"]);
  STOWAGE_ASSIGN(rest_config.authority_pem, ReadPem(authority));
  if (rest_config.skips_verification && !rest_config.authority_pem.empty()) {
    cluster["insecure-skip-tls-verify"].Reject("contradicts the certificate authority; keep one of them");
  }
  STOWAGE_TRY(cluster.Status());
  return rest_config;
}

std::string DescribeClusterToPlugin(Field cluster, const RestConfig& rest_config) {
  JsonWriter json;
  json.BeginObject().Member("server", rest_config.server);
  if (!rest_config.tls_server_name.empty()) json.Member("tls-server-name", rest_config.tls_server_name);
  if (rest_config.skips_verification) json.Member("insecure-skip-tls-verify", true);
  if (!rest_config.authority_pem.empty())
    json.Member("certificate-authority-data", EncodeBase64(rest_config.authority_pem));
  if (!rest_config.proxy_url.empty()) json.Member("proxy-url", rest_config.proxy_url);
  for (const Field entry : cluster["extensions"].Items()) {
    if (entry["name"].Text() == "client.authentication.k8s.io/exec") json.Member("config", entry["extension"]);
  }
  return json.EndObject().Take();
}

ExecPlugin DecodeExecPlugin(Field exec, const std::string& cluster_info) {
  const Field command = exec["command"].Required();
  const auto decode_variable = [](Field each) {
    return Label{each["name"].Required().String(), each["value"].String()};
  };
  exec["apiVersion"].Required().OneOf({"client.authentication.k8s.io/v1", "client.authentication.k8s.io/v1beta1"});
  return {.api_version = exec["apiVersion"].String(),
          .command = Contains(command.Text(), '/') ? DecodePath(command) : command.String(),
          .args = exec["args"].Strings(),
          .env = DecodeEach(exec["env"], decode_variable),
          .install_hint = exec["installHint"].String(),
          .may_prompt = exec["interactiveMode"].OneOf({"Never", "IfAvailable", "Always"}) != 0U,
          .cluster_info = exec["provideClusterInfo"].Bool() ? cluster_info : ""};
}

std::vector<std::string> DecodeImpersonation(Field user) {
  std::vector<std::string> headers;
  const auto add = [&](std::string_view header, Field value) {
    if (!value.Text().empty()) headers.push_back(fmt::format("Impersonate-{}: {}", header, Printable(value.Text())));
  };
  add("User", user["as"]);
  add("Uid", user["as-uid"]);
  for (const Field group : user["as-groups"].Items()) add("Group", group);
  for (const Field extra : user["as-user-extra"].Members()) {
    for (const Field value : extra.Items()) add("Extra-" + UrlEscaped(extra.key()), value);
  }
  return headers;
}

Result<UserCredentials> DecodeUser(Field user, const std::string& cluster_info) {
  UserCredentials rest_config{.token = user["token"].String(),
                              .token_file = DecodePath(user["tokenFile"]),
                              .certificate = DecodePem(user["client-certificate-data"], user["client-certificate"]),
                              .key = DecodePem(user["client-key-data"], user["client-key"]),
                              .impersonation_headers = DecodeImpersonation(user)};
  if (user["exec"]) rest_config.exec = DecodeExecPlugin(user["exec"], cluster_info);
  if (user["auth-provider"]) user["auth-provider"].Reject("is not supported; use an exec plugin, such as kubelogin");
  const bool has_other_means = rest_config.exec || !rest_config.token.empty() || !rest_config.token_file.empty() ||
                               !rest_config.key.data.empty() || !rest_config.key.file.empty();
  if (user["password"] && !has_other_means) {
    user["password"].Reject("API servers no longer take passwords; use a token, a certificate or an exec plugin");
  }
  STOWAGE_TRY(user.Status());
  return rest_config;
}

std::vector<std::string> DefaultKubeconfigs() {
  const std::string_view listed = EnvironmentValue("KUBECONFIG");
  const std::string at_home = fmt::format("{}/.kube/config", EnvironmentValue("HOME"));
  std::vector<std::string> files;
  for (const std::string_view file : listed.empty() ? std::vector<std::string_view>{at_home} : Split(listed, ":")) {
    if (std::error_code error; fs::exists(file, error)) files.emplace_back(file);
  }
  return files;
}

}  // namespace

Result<RestConfig> ReadKubeconfigs(const std::vector<std::string>& files, const std::string& context) {
  std::vector<Document> configs;
  for (const std::string& file : files) {
    STOWAGE_ASSIGN(std::vector<Document> documents, ReadDocuments(file));
    for (Document& document : documents) configs.push_back(std::move(document));
  }
  if (configs.empty()) return Fail("{}: the kubeconfig is empty", Join(files, ", "));
  std::string_view name = context;
  for (const Document& config : configs) {
    if (name.empty()) name = Field(config)["current-context"].Text();
  }
  if (name.empty()) return Fail("{}: no current-context is set; choose one with --context", Join(files, ", "));

  STOWAGE_ASSIGN(const Field chosen, FindEntry(configs, "context", name));
  const std::string_view cluster_name = chosen["cluster"].Required().Text();
  const std::string_view user_name = chosen["user"].Text();
  STOWAGE_TRY(chosen.Status());
  STOWAGE_ASSIGN(const Field cluster, FindEntry(configs, "cluster", cluster_name));
  STOWAGE_ASSIGN(RestConfig rest_config, DecodeCluster(cluster));
  rest_config.default_namespace = chosen["namespace"].Text("default");
  // Credentials never travel in the clear: plain HTTP is for `kubectl proxy`, which adds its own.
  if (user_name.empty() || !rest_config.server.starts_with("https://")) return rest_config;
  STOWAGE_ASSIGN(const Field user, FindEntry(configs, "user", user_name));
  STOWAGE_ASSIGN(rest_config.user, DecodeUser(user, DescribeClusterToPlugin(cluster, rest_config)));
  return rest_config;
}

Result<RestConfig> ServiceAccountAccess(std::string_view host, std::string_view port, const std::string& folder) {
  const std::string address = Contains(host, ':') ? fmt::format("[{}]", host) : std::string(host);
  RestConfig rest_config{.server = fmt::format("https://{}:{}", address, port),
                         .user = {.token_file = folder + "/token"}};
  STOWAGE_ASSIGN(rest_config.authority_pem, ReadSecretFile(folder + "/ca.crt"));
  return rest_config;
}

namespace {

Result<RestConfig> FindRestConfig(const ClusterChoice& choice) {
  const std::vector<std::string> files =
      choice.kubeconfig.empty() ? DefaultKubeconfigs() : std::vector{choice.kubeconfig};
  if (!files.empty()) return ReadKubeconfigs(files, choice.context);
  const std::string_view host = EnvironmentValue("KUBERNETES_SERVICE_HOST");
  const std::string_view port = EnvironmentValue("KUBERNETES_SERVICE_PORT");
  if (host.empty() || port.empty() || !choice.context.empty()) {
    return Fail("found no kubeconfig in $KUBECONFIG or ~/.kube/config; name one with --kubeconfig");
  }
  return ServiceAccountAccess(host, port, "/var/run/secrets/kubernetes.io/serviceaccount");
}

}  // namespace

Result<RestConfig> LoadRestConfig(const ClusterChoice& choice) {
  if (choice.as_user.empty() && !choice.as_groups.empty()) return Fail("--as-group needs --as, to name the user");
  STOWAGE_ASSIGN(RestConfig rest_config, FindRestConfig(choice));
  if (choice.as_user.empty()) return rest_config;
  std::vector<std::string>& headers =
      rest_config.user.impersonation_headers = {"Impersonate-User: " + Printable(choice.as_user)};
  for (const std::string& group : choice.as_groups) headers.push_back("Impersonate-Group: " + Printable(group));
  return rest_config;
}

}  // namespace stowage
