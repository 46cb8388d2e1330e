#include "kube/credentials.h"

#include <unistd.h>

#include <algorithm>

#include "base/text.h"
#include "kube/secret_text.h"
#include "kube/subprocess.h"
#include "syntax/json_parser.h"
#include "syntax/json_writer.h"

namespace stowage {
namespace {

using namespace std::chrono_literals;

// However often requests fail, a plugin runs no more often than this.
constexpr Duration kShortestRefresh = 1s;

struct Issued {
  Credential credential;
  Duration lifetime{};
};

Result<Issued> ReadStoredCredential(const UserCredentials& user) {
  Issued issued{.credential = {.token = user.token}, .lifetime = 1min};
  if (!user.token_file.empty()) {
    STOWAGE_ASSIGN(issued.credential.token, ReadSecretFile(user.token_file));
    if (Trim(issued.credential.token).empty()) return Fail("{}: the token file is empty", user.token_file);
  }
  STOWAGE_ASSIGN(issued.credential.certificate_pem, ReadPem(user.certificate));
  STOWAGE_ASSIGN(issued.credential.key_pem, ReadPem(user.key));
  return issued;
}

Program PluginProgram(const ExecPlugin& plugin) {
  const bool interactive = plugin.may_prompt && isatty(STDIN_FILENO) == 1;
  JsonWriter info;
  info.BeginObject().Member("apiVersion", plugin.api_version).Member("kind", "ExecCredential");
  info.BeginObject("spec").Member("interactive", interactive);
  if (!plugin.cluster_info.empty()) info.Key("cluster").Raw(plugin.cluster_info);

  Program program{.argv = plugin.args, .env = plugin.env, .reads_stdin = interactive};
  program.time_limit = interactive ? 10min : 1min;
  program.argv.insert(program.argv.begin(), plugin.command);
  program.env.push_back({"KUBERNETES_EXEC_INFO", info.EndObject().EndObject().Take()});
  return program;
}

Result<Issued> RunPlugin(const ExecPlugin& plugin) {
  const std::string origin = "the credential plugin " + plugin.command;
  const Result<std::string> output = CaptureOutput(PluginProgram(plugin));
  if (!output) {
    return Fail("{} {}{}{}", origin, output.error().message, plugin.install_hint.empty() ? "" : ". ",
                plugin.install_hint);
  }
  JsonParser parser;
  STOWAGE_ASSIGN(const Document* document, parser.Parse(*output, origin));
  const Field status = Field(*document)["status"];
  Issued issued{.credential = {.token = status["token"].String(),
                               .certificate_pem = status["clientCertificateData"].String(),
                               .key_pem = status["clientKeyData"].String()},
                .lifetime = 24h};
  if (issued.credential.token.empty() && issued.credential.certificate_pem.empty()) {
    return Fail("{} printed neither status.token nor status.clientCertificateData", origin);
  }
  if (const std::optional<Time> expiry = status["expirationTimestamp"].AsTime()) {
    issued.lifetime = std::clamp<std::chrono::seconds>(*expiry - WallTime() - 10s, 1s, 24h);
  }
  STOWAGE_TRY(status.Status());
  return issued;
}

}  // namespace

Result<> Credentials::Refresh(Instant now) {
  STOWAGE_ASSIGN(Issued issued, ReadStoredCredential(user_));
  Credential& credential = issued.credential;
  if (user_.exec && credential.token.empty() && credential.certificate_pem.empty()) {
    STOWAGE_ASSIGN(issued, RunPlugin(*user_.exec));
  }
  credential.token = std::string(Trim(credential.token));
  if (credential.token != Printable(credential.token))
    return Fail("the token holds a line break or a control character");
  if (credential.certificate_pem.empty() != credential.key_pem.empty()) {
    return Fail("a client certificate and its key must be given together");
  }
  current_ = std::make_shared<const Credential>(std::move(credential));
  refresh_at_ = now + issued.lifetime;
  return {};
}

Result<std::shared_ptr<const Credential>> Credentials::Current(Instant now) {
  const std::scoped_lock lock(mutex_);
  if (now >= refresh_at_) {
    const Result<> refreshed = Refresh(now);
    failure_ = refreshed ? std::nullopt : std::optional(refreshed.error());
    if (failure_) refresh_at_ = now + kShortestRefresh;
  }
  // A file may be missing for a moment while it is replaced, and the old credential may still be good.
  if (failure_ && !current_) return Fail(*failure_);
  return current_;
}

void Credentials::Refused(const Credential& credential) {
  const std::scoped_lock lock(mutex_);
  if (&credential != current_.get()) return;
  if (failure_) current_.reset();  // From now on, say why there is no better one.
  refresh_at_ = std::min(refresh_at_, refused_at_ + kShortestRefresh);
  refused_at_ = Clock::now();
}

}  // namespace stowage
