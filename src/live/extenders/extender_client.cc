#include "live/extenders/extender_client.h"

#include "kube/log.h"
#include "kube/secret_text.h"
#include "syntax/limits.h"

namespace stowage {
namespace {

Result<Pem> PemOf(const Extender::Tls::Source& source, std::string_view field) {
  std::optional<std::string> data = DecodeBase64(source.base64);
  if (!data) return Fail("tlsConfig.{0}Data is not base64; encode the PEM text, or name its file in {0}File", field);
  return Pem{.data = std::move(*data), .file = source.file};
}

Result<RestConfig> AccessTo(const Extender& extender) {
  if (!extender.url.starts_with("http://") && !extender.url.starts_with("https://"))
    return Fail("urlPrefix must start with https:// or http://");
  RestConfig access{
      .server = extender.url, .skips_verification = extender.tls.insecure, .tls_server_name = extender.tls.server_name};
  if (extender.url.starts_with("http://")) access.tls_server_name.clear();
  STOWAGE_ASSIGN(access.authority_pem, PemOf(extender.tls.authority, "ca").and_then(ReadPem));
  STOWAGE_ASSIGN(access.user.certificate, PemOf(extender.tls.certificate, "cert"));
  STOWAGE_ASSIGN(access.user.key, PemOf(extender.tls.key, "key"));
  STOWAGE_TRY(Credentials(access.user).Await());
  return access;
}

}  // namespace

Result<std::unique_ptr<ExtenderClient>> ExtenderClient::Make(Extender config, std::function<void()> wake) {
  Result<RestConfig> access = AccessTo(config);
  if (!access) return Fail("{}: {}", config.where, access.error().message);
  if (config.tls.insecure && config.url.starts_with("https://")) {
    Log(Severity::kWarning, "An extender's certificate is not verified",
        {{"extender", config.Name()}, {"hint", "set tlsConfig.caFile"}});
  }
  return std::unique_ptr<ExtenderClient>(new ExtenderClient(std::move(config), std::move(*access), std::move(wake)));
}

ExtenderClient::~ExtenderClient() { stop_.request_stop(); }

void ExtenderClient::Submit(Lane lane, std::weak_ptr<const void> owner, Job job) {
  constexpr size_t kMostBindsAtOnce = 64;
  Queue& queue = lane == Lane::kBinds ? binds_ : questions_;
  const std::scoped_lock lock(mutex_);
  queue.jobs.emplace_back(std::move(owner), std::move(job));
  if (queue.jobs.size() > queue.idle_threads && queue.threads.size() < (lane == Lane::kBinds ? kMostBindsAtOnce : 1))
    queue.threads.emplace_back([this, &queue] { Work(queue, stop_.get_token()); });
  submitted_.notify_all();
}

void ExtenderClient::Work(Queue& queue, const std::stop_token& stop) {
  Client client(server_, stop);
  const Post post = [&](const std::string& verb, std::string body) { return Call(client, verb, std::move(body)); };
  std::unique_lock lock(mutex_);
  while (true) {
    ++queue.idle_threads;
    submitted_.wait(lock, stop, [&] { return !queue.jobs.empty(); });
    --queue.idle_threads;
    if (stop.stop_requested()) return;
    auto [owner, job] = std::move(queue.jobs.front());
    queue.jobs.pop_front();
    if (owner.expired()) continue;
    lock.unlock();
    std::function<void()> outcome = job(post);
    lock.lock();
    outcomes_.emplace_back(std::move(owner), std::move(outcome));
    wake_();
  }
}

Result<std::string> ExtenderClient::Call(Client& client, const std::string& verb, std::string body) const {
  // A filter may send back all the nodes that it was sent.
  const size_t longest_reply = 16 * limits::kMiB + 2 * body.size();
  Response response = client.Call({.method = "POST",
                                   .path = "/" + verb,
                                   .body = std::move(body),
                                   .timeout = config_.timeout,
                                   .waits_when_throttled = false,
                                   .longest_reply = longest_reply});
  if (response.status == Response::kNone) return FailToReach("{}", response.Describe());
  if (response.status != 200) return Fail("it answered HTTP {}", response.status);
  return std::move(response.body);
}

void ExtenderClient::Deliver() {
  std::unique_lock lock(mutex_);
  const auto outcomes = std::exchange(outcomes_, {});
  lock.unlock();
  for (const auto& [owner, outcome] : outcomes) {
    if (const std::shared_ptr<const void> alive = owner.lock()) outcome();
  }
}

Result<ExtenderClients> MakeExtenderClients(const std::vector<Extender>& extenders, const std::function<void()>& wake) {
  ExtenderClients clients;
  for (const Extender& extender : extenders) {
    if (!extender.HasSayInDecisions() && extender.bind_verb.empty()) continue;
    STOWAGE_ASSIGN(clients.emplace_back(), ExtenderClient::Make(extender, wake));
  }
  return clients;
}

}  // namespace stowage
