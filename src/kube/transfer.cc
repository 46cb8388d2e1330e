#include "kube/transfer.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>

#include <algorithm>

#include "kube/log.h"
#include "kube/proxy.h"
#include "kube/secret_text.h"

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

Route::Route(const RestConfig& rest_config) : base_url(rest_config.server) {
  const std::unique_ptr<CURLU, void (*)(CURLU*)> url(curl_url(), curl_url_cleanup);
  curl_url_set(url.get(), CURLUPART_URL, rest_config.server.c_str(), 0);
  const auto part = [&](CURLUPart which) {
    char* text = nullptr;
    curl_url_get(url.get(), which, &text, CURLU_DEFAULT_PORT);
    const std::unique_ptr<char, void (*)(void*)> owned(text, curl_free);
    return std::string(text ? text : "");
  };
  const std::string host = part(CURLUPART_HOST);
  proxy = rest_config.proxy_url;
  if (proxy.empty())
    proxy = ProxyVariables::FromEnvironment().ProxyFor(part(CURLUPART_SCHEME), host, part(CURLUPART_PORT));
  if (proxy.starts_with("socks5://")) proxy.insert(6, "h");  // Go leaves names to the proxy.
  if (rest_config.tls_server_name.empty()) return;
  host_header = fmt::format("Host: {}:{}", host, part(CURLUPART_PORT));
  connect_to.Add(fmt::format("::{}:", host));
  curl_url_set(url.get(), CURLUPART_HOST, rest_config.tls_server_name.c_str(), 0);
  base_url = part(CURLUPART_URL);
  if (base_url.ends_with('/')) base_url.pop_back();
}

Transfer::Transfer(ApiServer& server, const Route& route, Transport::Mode mode) : server_(server), route_(route) {
  const RestConfig& rest_config = server.rest_config;
  Set(CURLOPT_NOSIGNAL, 1L);
  Set(CURLOPT_ERRORBUFFER, error_.data());
  Set(CURLOPT_WRITEDATA, this);
  Set(CURLOPT_WRITEFUNCTION, &Transfer::Receive);
  Set(CURLOPT_HEADERDATA, this);
  Set(CURLOPT_HEADERFUNCTION, &Transfer::ReceiveHeader);
  Set(CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
  Set(CURLOPT_SOCKOPTFUNCTION, &PrepareSocket);
  Set(CURLOPT_USERAGENT, "stowage/" STOWAGE_VERSION);
  Set(CURLOPT_CONNECTTIMEOUT, 10L);
  Set(CURLOPT_TCP_KEEPALIVE, 1L);
  Set(CURLOPT_TCP_KEEPIDLE, 15L);
  Set(CURLOPT_TCP_KEEPINTVL, 5L);
  Set(CURLOPT_HTTP_VERSION, long{mode == Transport::Mode::kSerial ? CURL_HTTP_VERSION_1_1 : CURL_HTTP_VERSION_2TLS});
  Set(CURLOPT_PIPEWAIT, long{mode == Transport::Mode::kMultiplexed});
  Set(CURLOPT_CONNECT_TO, route.connect_to.get());
  if (rest_config.compresses) Set(CURLOPT_ACCEPT_ENCODING, "gzip");
  Set(CURLOPT_PROXY, route.proxy.c_str());  // Set even when empty, or curl would read the environment itself.
  Set(CURLOPT_NOPROXY, "");
  if (route.proxy.starts_with("http://") || route.proxy.find("://") == std::string::npos) Set(CURLOPT_PROXYPORT, 80L);
  SetTrust(rest_config);
}

Result<> Transfer::Prepare(const Request& request, Transport::Done done, Transport::BodyReader reader) {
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
  Set(CURLOPT_LOW_SPEED_LIMIT, long{request.longest_silence > Duration::zero()});
  Set(CURLOPT_LOW_SPEED_TIME, long{std::chrono::ceil<std::chrono::seconds>(request.longest_silence).count()});
  Set(CURLOPT_POSTFIELDSIZE, static_cast<long>(request.body.size()));
  Set(CURLOPT_POSTFIELDS, request.body.c_str());
  if (request.body.empty()) Set(CURLOPT_HTTPGET, 1L);
  Set(CURLOPT_CUSTOMREQUEST, request.method.c_str());
  SetHeaders(request);
  return {};
}

std::function<void()> Transfer::Finish(CURLcode code) {
  if (body_.size() > request_->longest_reply)
    return FinishUnanswered(fmt::format("the reply is larger than the limit of {} bytes", request_->longest_reply));
  if (code != CURLE_OK) {
    const std::string_view detail = error_.data();
    const bool may_quote_password = detail.find('@') != std::string_view::npos;  // In a proxy's URL.
    return FinishUnanswered(detail.empty() || may_quote_password ? curl_easy_strerror(code) : error_.data(),
                            code == CURLE_OPERATION_TIMEDOUT);
  }
  Response response{.status = Status(), .body = std::exchange(body_, {})};
  curl_off_t seconds = 0;
  curl_easy_getinfo(handle_, CURLINFO_RETRY_AFTER, &seconds);
  if (seconds > 0) response.retry_after = std::chrono::seconds(std::min<curl_off_t>(seconds, 3600));
  if (response.status == Response::kUnauthorized && !response.StoppedByAdmission())
    server_.credentials.Refused(*credential_);
  return Report(std::move(response));
}

std::function<void()> Transfer::FinishUnanswered(std::string reason, bool timed_out) {
  body_ = {};
  return Report({.body = std::move(reason), .timed_out = timed_out});
}

void Transfer::SetPem(CURLoption option, const std::string& pem) {
  curl_blob blob{.data = const_cast<char*>(pem.data()), .len = pem.size(), .flags = CURL_BLOB_COPY};
  Set(option, pem.empty() ? nullptr : &blob);
}

void Transfer::SetTrust(const RestConfig& rest_config) {
  Set(CURLOPT_SSLVERSION, long{CURL_SSLVERSION_TLSv1_2});
  Set(CURLOPT_SSL_VERIFYPEER, rest_config.skips_verification ? 0L : 1L);
  Set(CURLOPT_SSL_VERIFYHOST, rest_config.skips_verification ? 0L : 2L);
  if (rest_config.authority_pem.empty()) return;
  if (rest_config.also_trusts_system) {
    // A blob takes the place of the system's bundle, so it must hold that too.
    const char* bundle = curl_version_info(CURLVERSION_NOW)->cainfo;
    const std::string system = bundle ? ReadSecretFile(bundle).value_or("") : "";
    return SetPem(CURLOPT_CAINFO_BLOB, rest_config.authority_pem + "\n" + system);
  }
  SetPem(CURLOPT_CAINFO_BLOB, rest_config.authority_pem);
  Set(CURLOPT_CAINFO, nullptr);  // The cluster's authority stands in place of the system's, not beside them.
  Set(CURLOPT_CAPATH, nullptr);
}

void Transfer::SetHeaders(const Request& request) {
  headers_.Clear();
  headers_.Add(fmt::format("Accept: {}", request.accept));
  headers_.Add("Expect:");
  if (!request.body.empty()) headers_.Add(fmt::format("Content-Type: {}", request.content_type));
  if (!credential_->token.empty()) headers_.Add("Authorization: Bearer " + credential_->token);
  if (!route_.host_header.empty()) headers_.Add(route_.host_header);
  for (const std::string& header : server_.rest_config.user.impersonation_headers) headers_.Add(header);
  Set(CURLOPT_HTTPHEADER, headers_.get());
}

int Transfer::Status() const {
  long status = 0;
  curl_easy_getinfo(handle_, CURLINFO_RESPONSE_CODE, &status);
  return static_cast<int>(status);
}

size_t Transfer::ReceiveHeader(char* /*data*/, size_t /*one*/, size_t size, void* context) {
  auto& self = *static_cast<Transfer*>(context);
  return self.reader_ && self.Status() == 200 && !self.reader_({}) ? 0 : size;
}

size_t Transfer::Receive(char* data, size_t /*one*/, size_t size, void* context) {
  auto& self = *static_cast<Transfer*>(context);
  if (self.reader_ && self.Status() == 200) return self.reader_({data, size}) ? size : 0;
  self.body_.append(data, size);
  if (self.body_.size() > self.request_->longest_reply) return 0;
  if (self.request_->on_progress && self.Status() == 200) self.request_->on_progress(self.body_.size());
  return size;
}

std::function<void()> Transfer::Report(Response response) {
  response.elapsed = Clock::now() - started_;
  Log(Severity::kTrace, "Request",
      {{"method", request_->method}, {"path", request_->path}, {"status", std::to_string(response.status)}});
  if (server_.on_reply) server_.on_reply(*request_, response);
  return [done = std::move(done_), reply = std::move(response)]() mutable { done(std::move(reply)); };
}

}  // namespace stowage
