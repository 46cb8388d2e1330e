#pragma once

#include <curl/curl.h>

#include <array>
#include <functional>
#include <memory>
#include <string>
#include <utility>

#include "kube/transport.h"

// The parts of Transport that speak to libcurl about one request.
namespace stowage {

class CurlList {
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
struct Route {
  explicit Route(const RestConfig& rest_config);

  std::string base_url;
  std::string host_header;
  CurlList connect_to;
  std::string proxy;  // Empty for none.
};

// One curl handle, which serves request after request.
class Transfer {
 public:
  Transfer(ApiServer& server, const Route& route, Transport::Mode mode);
  Transfer(const Transfer&) = delete;
  ~Transfer() { curl_easy_cleanup(handle_); }

  CURL* handle() const { return handle_; }

  Result<> Prepare(const Request& request, Transport::Done done, Transport::BodyReader reader);
  // Each returns the call that reports the outcome. That may start new requests, so make it once curl is done with us.
  std::function<void()> Finish(CURLcode code);
  std::function<void()> FinishUnanswered(std::string reason, bool timed_out = false);

 private:
  template <class T>
  void Set(CURLoption option, T value) {
    curl_easy_setopt(handle_, option, value);
  }
  void SetPem(CURLoption option, const std::string& pem);
  void SetTrust(const RestConfig& rest_config);
  void SetHeaders(const Request& request);
  int Status() const;
  static size_t ReceiveHeader(char* data, size_t one, size_t size, void* context);
  static size_t Receive(char* data, size_t one, size_t size, void* context);
  std::function<void()> Report(Response response);

  ApiServer& server_;
  const Route& route_;
  CURL* handle_ = curl_easy_init();
  std::array<char, CURL_ERROR_SIZE> error_{};
  std::shared_ptr<const Credential> credential_;
  CurlList headers_;
  const Request* request_ = nullptr;
  Instant started_;
  Transport::Done done_;
  Transport::BodyReader reader_;
  std::string body_;
};

}  // namespace stowage
