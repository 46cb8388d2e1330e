#include "kube/transport.h"

#include <curl/curl.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>

#include <algorithm>
#include <array>
#include <vector>

#include "kube/log.h"

namespace stowage {
namespace {

// Without a time limit on unacknowledged data, a server that vanished would hold its connection for a quarter hour.
int PrepareSocket(void* /*context*/, curl_socket_t socket, curlsocktype /*purpose*/) {
  constexpr unsigned kSilenceMillis = 30'000;
  setsockopt(socket, IPPROTO_TCP, TCP_USER_TIMEOUT, &kSilenceMillis, sizeof kSilenceMillis);
  fcntl(socket, F_SETFD, FD_CLOEXEC);
  return CURL_SOCKOPT_OK;
}

long WholeMillis(Duration duration) { return std::chrono::ceil<std::chrono::milliseconds>(duration).count(); }

}  // namespace

class Transport::CurlList {
 public:
  CurlList() = default;
  CurlList(const CurlList&) = delete;
  ~CurlList() { Clear(); }

  void Add(const std::string& line) { head_ = curl_slist_append(head_, line.c_str()); }
  void Clear() { curl_slist_free_all(std::exchange(head_, nullptr)); }
  curl_slist* get() const { return head_; }

 private:
  curl_slist* head_ = nullptr;
};

// How to reach the server. curl verifies the name in the URL, so tls-server-name goes there and is routed to the host.
struct Transport::Route {
  explicit Route(const RestConfig& rest_config) : base_url(rest_config.server) {
    const std::unique_ptr<CURLU, void (*)(CURLU*)> url(curl_url(), curl_url_cleanup);
    curl_url_set(url.get(), CURLUPART_URL, rest_config.server.c_str(), 0);
    const auto part = [&](CURLUPart which) {
      char* text = nullptr;
      curl_url_get(url.get(), which, &text, CURLU_DEFAULT_PORT);
      const std::unique_ptr<char, void (*)(void*)> owned(text, curl_free);
      return std::string(text ? text : "");
    };
    const std::string host = part(CURLUPART_HOST);
    is_loopback = host == "localhost" || host == "[::1]" || host.starts_with("127.");
    if (rest_config.tls_server_name.empty()) return;
    host_header = fmt::format("Host: {}:{}", host, part(CURLUPART_PORT));
    connect_to.Add(fmt::format("::{}:", host));
    curl_url_set(url.get(), CURLUPART_HOST, rest_config.tls_server_name.c_str(), 0);
    base_url = part(CURLUPART_URL);
    if (base_url.ends_with('/')) base_url.pop_back();
  }

  std::string base_url;
  std::string host_header;
  CurlList connect_to;
  bool is_loopback = false;
};

// One curl handle, which serves request after request.
class Transport::Transfer {
 public:
  Transfer(ApiServer& server, const Route& route, Mode mode) : server_(server), route_(route) {
    const RestConfig& rest_config = server.rest_config;
    Set(CURLOPT_NOSIGNAL, 1L);
    Set(CURLOPT_ERRORBUFFER, error_.data());
    Set(CURLOPT_WRITEDATA, this);
    Set(CURLOPT_WRITEFUNCTION, &Transfer::Receive);
    Set(CURLOPT_SOCKOPTFUNCTION, &PrepareSocket);
    Set(CURLOPT_USERAGENT, "stowage/" STOWAGE_VERSION);
    Set(CURLOPT_CONNECTTIMEOUT, 10L);
    Set(CURLOPT_TCP_KEEPALIVE, 1L);
    Set(CURLOPT_TCP_KEEPIDLE, 15L);
    Set(CURLOPT_TCP_KEEPINTVL, 5L);
    Set(CURLOPT_HTTP_VERSION, long{mode == Mode::kSerial ? CURL_HTTP_VERSION_1_1 : CURL_HTTP_VERSION_2TLS});
    Set(CURLOPT_PIPEWAIT, long{mode == Mode::kMultiplexed});
    Set(CURLOPT_CONNECT_TO, route.connect_to.get());
    if (rest_config.compresses) Set(CURLOPT_ACCEPT_ENCODING, "gzip");
    if (!rest_config.proxy_url.empty()) Set(CURLOPT_NOPROXY, "");
    if (!rest_config.proxy_url.empty() || route.is_loopback) Set(CURLOPT_PROXY, rest_config.proxy_url.c_str());
    SetTrust(rest_config);
  }
  Transfer(const Transfer&) = delete;
  ~Transfer() { curl_easy_cleanup(handle_); }

  CURL* handle() const { return handle_; }

  Result<> Prepare(const Request& request, Done done, BodyReader reader) {
    request_ = &request;
    started_ = Clock::now();
    done_ = std::move(done);
    reader_ = std::move(reader);
    error_[0] = '\0';
    STOWAGE_ASSIGN(std::shared_ptr<const Credential> credential, server_.credentials.Current());
    if (credential != credential_) {
      SetPem(CURLOPT_SSLCERT_BLOB, credential->certificate_pem);
      SetPem(CURLOPT_SSLKEY_BLOB, credential->key_pem);
      credential_ = std::move(credential);
    }
    Set(CURLOPT_URL, (route_.base_url + request.path).c_str());
    Set(CURLOPT_TIMEOUT_MS, std::max(1L, WholeMillis(request.timeout)));
    Set(CURLOPT_POSTFIELDSIZE, static_cast<long>(request.body.size()));
    Set(CURLOPT_POSTFIELDS, request.body.c_str());
    if (request.body.empty()) Set(CURLOPT_HTTPGET, 1L);
    Set(CURLOPT_CUSTOMREQUEST, request.method.c_str());
    SetHeaders(request);
    return {};
  }

  // The call that reports the outcome. It may start new requests, so the caller makes it once curl is done with us.
  std::function<void()> Finish(CURLcode code) {
    if (code != CURLE_OK) {
      const std::string_view detail = error_.data();
      const bool may_quote_password = detail.find('@') != std::string_view::npos;  // In a proxy's URL.
      return FinishUnanswered(detail.empty() || may_quote_password ? curl_easy_strerror(code) : error_.data());
    }
    Response response{.status = Status(), .body = std::exchange(body_, {})};
    curl_off_t seconds = 0;
    curl_easy_getinfo(handle_, CURLINFO_RETRY_AFTER, &seconds);
    if (seconds > 0) response.retry_after = std::chrono::seconds(std::min<curl_off_t>(seconds, 3600));
    if (response.status == Response::kUnauthorized) server_.credentials.Refused(*credential_);
    return Report(std::move(response));
  }

  std::function<void()> FinishUnanswered(std::string reason) {
    body_ = {};
    return Report({.body = std::move(reason)});
  }

 private:
  template <class T>
  void Set(CURLoption option, T value) {
    curl_easy_setopt(handle_, option, value);
  }

  void SetPem(CURLoption option, const std::string& pem) {
    curl_blob blob{.data = const_cast<char*>(pem.data()), .len = pem.size(), .flags = CURL_BLOB_COPY};
    Set(option, pem.empty() ? nullptr : &blob);
  }

  void SetTrust(const RestConfig& rest_config) {
    Set(CURLOPT_SSLVERSION, long{CURL_SSLVERSION_TLSv1_2});
    Set(CURLOPT_SSL_VERIFYPEER, rest_config.skips_verification ? 0L : 1L);
    Set(CURLOPT_SSL_VERIFYHOST, rest_config.skips_verification ? 0L : 2L);
    if (rest_config.authority_pem.empty()) return;
    SetPem(CURLOPT_CAINFO_BLOB, rest_config.authority_pem);
    Set(CURLOPT_CAINFO, nullptr);  // The cluster's authority stands in place of the system's, not beside them.
    Set(CURLOPT_CAPATH, nullptr);
  }

  void SetHeaders(const Request& request) {
    headers_.Clear();
    headers_.Add("Accept: application/json");
    headers_.Add("Expect:");
    if (!request.body.empty()) headers_.Add(fmt::format("Content-Type: {}", request.content_type));
    if (!credential_->token.empty()) headers_.Add("Authorization: Bearer " + credential_->token);
    if (!route_.host_header.empty()) headers_.Add(route_.host_header);
    for (const std::string& header : server_.rest_config.user.impersonation_headers) headers_.Add(header);
    Set(CURLOPT_HTTPHEADER, headers_.get());
  }

  int Status() const {
    long status = 0;
    curl_easy_getinfo(handle_, CURLINFO_RESPONSE_CODE, &status);
    return static_cast<int>(status);
  }

  static size_t Receive(char* data, size_t /*one*/, size_t size, void* context) {
    auto& self = *static_cast<Transfer*>(context);
    if (self.reader_ && self.Status() == 200) return self.reader_({data, size}) ? size : 0;
    self.body_.append(data, size);
    return size;
  }

  std::function<void()> Report(Response response) {
    response.elapsed = Clock::now() - started_;
    Log(Severity::kTrace, "Request",
        {{"method", request_->method}, {"path", request_->path}, {"status", std::to_string(response.status)}});
    if (server_.on_reply) server_.on_reply(*request_, response);
    return [done = std::move(done_), reply = std::move(response)]() mutable { done(std::move(reply)); };
  }

  ApiServer& server_;
  const Route& route_;
  CURL* handle_ = curl_easy_init();
  std::array<char, CURL_ERROR_SIZE> error_{};
  std::shared_ptr<const Credential> credential_;
  CurlList headers_;
  const Request* request_ = nullptr;
  Instant started_;
  Done done_;
  BodyReader reader_;
  std::string body_;
};

struct Transport::State {
  ApiServer& server;
  Mode mode;
  Route route{server.rest_config};
  CURLM* multi = curl_multi_init();
  std::vector<std::unique_ptr<Transfer>> active;
  std::vector<std::unique_ptr<Transfer>> idle;
  std::vector<std::function<void()>> reports;
};

Transport::Transport(ApiServer& server, Mode mode) {
  [[maybe_unused]] static const CURLcode initialized = curl_global_init(CURL_GLOBAL_DEFAULT);
  state_ = std::make_unique<State>(server, mode);
  // One connection serves while the server speaks HTTP/2. The cap matters behind a proxy that does not.
  curl_multi_setopt(state_->multi, CURLMOPT_MAX_HOST_CONNECTIONS, 16L);
  curl_multi_setopt(state_->multi, CURLMOPT_MAXCONNECTS, 16L);
}

Transport::~Transport() {
  Abandon();
  state_->idle.clear();
  curl_multi_cleanup(state_->multi);
}

void Transport::Start(const Request& request, Done done, BodyReader reader) {
  State& state = *state_;
  if (state.idle.empty()) state.idle.push_back(std::make_unique<Transfer>(state.server, state.route, state.mode));
  Transfer& transfer = *state.idle.back();
  if (const Result<> prepared = transfer.Prepare(request, std::move(done), std::move(reader)); !prepared) {
    state.reports.push_back(transfer.FinishUnanswered(prepared.error().message));
    return;
  }
  curl_multi_add_handle(state.multi, transfer.handle());
  state.active.push_back(std::move(state.idle.back()));
  state.idle.pop_back();
}

void Transport::Advance() {
  State& state = *state_;
  int count = 0;
  curl_multi_perform(state.multi, &count);
  while (const CURLMsg* message = curl_multi_info_read(state.multi, &count)) {
    const auto finished = std::ranges::find(state.active, message->easy_handle, &Transfer::handle);
    state.reports.push_back((*finished)->Finish(message->data.result));
    curl_multi_remove_handle(state.multi, (*finished)->handle());
    state.idle.push_back(std::move(*finished));
    state.active.erase(finished);
  }
  for (const std::function<void()>& report : std::exchange(state.reports, {})) report();
}

void Transport::Wait(Duration longest) {
  if (!state_->reports.empty()) return;
  const Duration bounded = std::clamp<Duration>(longest, Duration::zero(), std::chrono::minutes(1));
  curl_multi_poll(state_->multi, nullptr, 0, static_cast<int>(WholeMillis(bounded)), nullptr);
}

void Transport::Wake() { curl_multi_wakeup(state_->multi); }

void Transport::Abandon() {
  for (const auto& transfer : state_->active) curl_multi_remove_handle(state_->multi, transfer->handle());
  state_->active.clear();
  state_->reports.clear();
}

}  // namespace stowage
