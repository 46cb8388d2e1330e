#include "kube/kubeconfig.h"

#include <gmock/gmock.h>

#include "kube/secret_text.h"
#include "kube/support/scratch_folder.h"

namespace stowage {
namespace {

std::string KubeconfigWith(std::string_view cluster, std::string_view user) {
  return fmt::format(R"(
current-context: main
contexts: [{{name: main, context: {{cluster: one, user: me}}}}]
clusters: [{{name: one, cluster: {}}}]
users: [{{name: me, user: {}}}]
)",
                     cluster, user);
}

TEST(Kubeconfig, ReadsAClusterAndFindsPathsFromTheFilesOwnFolder) {
  const ScratchFolder folder;
  folder.Write("ca.pem", "authority");
  const std::string file =
      folder.Write("config", KubeconfigWith("{server: '127.0.0.1:1/', certificate-authority: ca.pem, tls-server-name: "
                                            "api, proxy-url: 'http://127.0.0.1:2'}",
                                            "{tokenFile: token, client-key-data: a2V5, as: boss, as-groups: [a], exec: "
                                            "{apiVersion: client.authentication.k8s.io/v1,"
                                            " command: bin/login, provideClusterInfo: true}}"));
  const RestConfig rest_config = ReadKubeconfigs({file}, "").value();
  EXPECT_EQ(rest_config.server, "https://127.0.0.1:1");
  EXPECT_EQ(rest_config.authority_pem, "authority");
  EXPECT_EQ(rest_config.tls_server_name, "api");
  EXPECT_EQ(rest_config.proxy_url, "http://127.0.0.1:2");
  EXPECT_EQ(rest_config.user.token_file, folder.path() + "/token");
  EXPECT_EQ(rest_config.user.key.data, "key");
  EXPECT_THAT(rest_config.user.impersonation_headers,
              testing::ElementsAre("Impersonate-User: boss", "Impersonate-Group: a"));
  EXPECT_EQ(rest_config.user.exec->command, folder.path() + "/bin/login");
  EXPECT_THAT(rest_config.user.exec->cluster_info,
              testing::HasSubstr(R"("certificate-authority-data":"YXV0aG9yaXR5")"));
}

TEST(Kubeconfig, TheFirstFileToDefineANameWins) {
  const ScratchFolder folder;
  const std::vector files = {
      folder.Write("empty", ""),
      folder.Write("first",
                   "users: [{name: me, user: {token: first}}]\ncontexts: [{name: bare, context: {cluster: one}}]"),
      folder.Write("second", KubeconfigWith("{server: 'https://127.0.0.1'}", "{token: second}"))};
  EXPECT_EQ(ReadKubeconfigs(files, "").value().user.token, "first");
  EXPECT_EQ(ReadKubeconfigs(files, "bare").value().user.token, "");
}

TEST(Kubeconfig, PlainHttpGetsNoCredentials) {
  const ScratchFolder folder;
  const std::string file = folder.Write("config", KubeconfigWith("{server: 'http://127.0.0.1'}", "{token: hunter2}"));
  EXPECT_EQ(ReadKubeconfigs({file}, "").value().user.token, "");
}

TEST(Kubeconfig, ErrorsNameThePlaceAndNeverTheSecret) {
  constexpr std::string_view kCluster = "{server: 'https://127.0.0.1'}";
  const struct {
    std::string_view cluster, user, context, error;
  } cases[] = {
      {kCluster, "{}", "mian", "no context is named \"mian\"; did you mean \"main\"?"},
      {"{}", "{}", "", "cluster.server: is missing"},
      {"{server: 'ftp://127.0.0.1'}", "{}", "", "must start with https://"},
      {"{server: 'https://me:hunter2@127.0.0.1'}", "{}", "", "must not hold a user name"},
      {"{server: x, certificate-authority: absent.pem}", "{}", "", "absent.pem"},
      {"{server: x, certificate-authority-data: YQ==, insecure-skip-tls-verify: true}", "{}", "", "keep one of them"},
      {kCluster, "{client-key-data: '-----hunter2'}", "", "client-key-data: is not base64"},
      {kCluster, "hunter2", "", "expected an object"},
      {kCluster, "{username: a, password: hunter2}", "", "no longer take passwords"},
      {kCluster, "{auth-provider: {name: oidc, config: {id-token: hunter2}}}", "", "use an exec plugin"},
      {kCluster, "{exec: {command: x}}", "", "apiVersion: is missing"},
  };
  const ScratchFolder folder;
  for (const auto& c : cases) {
    SCOPED_TRACE(c.error);
    const auto rest_config =
        ReadKubeconfigs({folder.Write("config", KubeconfigWith(c.cluster, c.user))}, std::string(c.context));
    ASSERT_FALSE(rest_config);
    EXPECT_THAT(rest_config.error().message, testing::HasSubstr(c.error));
    EXPECT_THAT(rest_config.error().message, testing::Not(testing::HasSubstr("hunter2")));
  }
}

TEST(Kubeconfig, AServiceAccountUsesItsMountedFiles) {
  const ScratchFolder folder;
  folder.Write("ca.crt", "authority");
  const RestConfig rest_config = ServiceAccountAccess("::1", "443", folder.path()).value();
  EXPECT_EQ(rest_config.server, "https://[::1]:443");
  EXPECT_EQ(rest_config.authority_pem, "authority");
  EXPECT_EQ(rest_config.user.token_file, folder.path() + "/token");
}

TEST(Base64, MatchesTheVectorsOfRfc4648) {
  const std::pair<std::string, std::string> vectors[] = {
      {"", ""}, {"f", "Zg=="}, {"fo", "Zm8="}, {"foobar", "Zm9vYmFy"}};
  for (const auto& [bytes, text] : vectors) {
    EXPECT_EQ(EncodeBase64(bytes), text);
    EXPECT_EQ(DecodeBase64("\n" + text + "\r\n"), bytes);
  }
}

}  // namespace
}  // namespace stowage
