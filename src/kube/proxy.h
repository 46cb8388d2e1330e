#pragma once

#include <string>
#include <string_view>

namespace stowage {

// HTTPS_PROXY, HTTP_PROXY and NO_PROXY, with the meaning that they have for kubectl. libcurl reads them otherwise.
struct ProxyVariables {
  std::string https_proxy;
  std::string http_proxy;
  std::string no_proxy;

  static ProxyVariables FromEnvironment();

  // The proxy's URL, or nothing for a direct connection. An IPv6 `host` may have its brackets.
  std::string ProxyFor(std::string_view scheme, std::string_view host, std::string_view port) const;
};

}  // namespace stowage
