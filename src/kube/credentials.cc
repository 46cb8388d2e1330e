#include "kube/credentials.h"

#include <unistd.h>

#include <algorithm>

#include "base/text.h"
#include "kube/log.h"
#include "kube/secret_text.h"
#include "kube/subprocess.h"
#include "syntax/json_parser.h"
#include "syntax/json_writer.h"

namespace stowage {
namespace {

using namespace std::chrono_literals;

// However often requests fail, a plugin runs no more often than this.
constexpr Duration kShortestRefresh = 1s;

using Issued = Credentials::Issued;

bool NeedsPlugin(const UserCredentials& user) {
  return user.exec && user.token.empty() && user.token_file.empty() && user.certificate.data.empty() &&
         user.certificate.file.empty();
}

Result<Issued> ReadStoredCredential(const UserCredentials& user) {
  Issued issued{.credential = {.token = user.token}, .refresh_after = 1min};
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

Result<Issued> RunPlugin(const ExecPlugin& plugin, const std::stop_token& stop) {
  const std::string origin = "the credential plugin " + plugin.command;
  const Result<std::string> output = CaptureOutput(PluginProgram(plugin), stop);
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
                .refresh_after = 24h};
  if (issued.credential.token.empty() && issued.credential.certificate_pem.empty()) {
    return Fail("{} printed neither status.token nor status.clientCertificateData", origin);
  }
  if (const std::optional<Time> expiry = status["expirationTimestamp"].AsTime()) {
    // Early enough for a slow plugin to answer in time.
    const Duration left = std::clamp<std::chrono::seconds>(*expiry - WallTime(), 2s, 24h);
    issued.refresh_after = left - std::min<Duration>(left / 2, 1min);
  }
  STOWAGE_TRY(status.Status());
  return issued;
}

Result<Issued> Validated(Issued issued) {
  Credential& credential = issued.credential;
  credential.token = std::string(Trim(credential.token));
  if (credential.token != Printable(credential.token))
    return Fail("the token holds a line break or a control character");
  if (credential.certificate_pem.empty() != credential.key_pem.empty()) {
    return Fail("a client certificate and its key must be given together");
  }
  return issued;
}

}  // namespace

void Credentials::RefreshIfDue(Instant now) {
  if (now < refresh_at_ || plugin_is_running_) return;
  if (!NeedsPlugin(user_)) return Accept(ReadStoredCredential(user_), now);
  plugin_is_running_ = true;
  plugin_thread_ = std::jthread([this](const std::stop_token& stop) {
    Result<Issued> issued = RunPlugin(*user_.exec, stop);
    const std::scoped_lock lock(mutex_);
    if (!issued && current_ && !stop.stop_requested()) {
      Log(Severity::kWarning, "Cannot refresh the credential", {{"error", issued.error().message}});
    }
    Accept(std::move(issued), Clock::now());
    plugin_is_running_ = false;
    refreshed_.notify_all();
  });
}

void Credentials::Accept(Result<Issued> issued, Instant now) {
  issued = std::move(issued).and_then(Validated);
  refresh_at_ = now + (issued ? issued->refresh_after : kShortestRefresh);
  failure_ = issued ? std::nullopt : std::optional(issued.error());
  if (!issued) return;
  current_ = std::make_shared<const Credential>(std::move(issued->credential));
  refused_since_.reset();
}

bool Credentials::IsReady(Duration patience, Instant now) {
  const std::scoped_lock lock(mutex_);
  RefreshIfDue(now);
  return !plugin_is_running_ || (current_ && (!refused_since_ || now >= *refused_since_ + patience));
}

Result<std::shared_ptr<const Credential>> Credentials::Await(const std::stop_token& stop, Instant now) {
  std::unique_lock lock(mutex_);
  RefreshIfDue(now);
  refreshed_.wait(lock, stop, [this] { return !plugin_is_running_; });
  lock.unlock();
  return Current();
}

Result<std::shared_ptr<const Credential>> Credentials::Current() {
  const std::scoped_lock lock(mutex_);
  // A file may be missing for a moment while it is replaced, and the old credential may still be good.
  if (current_) return current_;
  if (failure_) return Fail(*failure_);
  return Fail("the credential plugin has not answered yet");
}

void Credentials::Refused(const Credential& credential) {
  const std::scoped_lock lock(mutex_);
  if (&credential != current_.get()) return;
  if (failure_) current_.reset();  // From now on, say why there is no better one.
  refresh_at_ = std::min(refresh_at_, refused_at_ + kShortestRefresh);
  refused_at_ = Clock::now();
  if (!refused_since_) refused_since_ = refused_at_;
}

}  // namespace stowage
