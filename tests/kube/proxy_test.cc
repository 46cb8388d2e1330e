#include "kube/proxy.h"

#include <gmock/gmock.h>

namespace stowage {
namespace {

TEST(ProxyVariables, NoProxyMeansWhatItDoesToKubectl) {
  const struct {
    std::string no_proxy, host;
    bool is_direct;
  } cases[] = {{"", "api.corp.example", false},
               {"", "localhost", true},
               {"", "127.0.0.2", true},
               {"", "[::1]", true},
               {"", "127.example", false},
               {"corp.example", "corp.example", true},
               {"other, CORP.example ", "api.corp.example", true},
               {"corp.example", "notcorp.example", false},
               {".corp.example", "corp.example", false},
               {"*.corp.example", "api.corp.example", true},
               {"other,*", "api.corp.example", true},
               {"corp.example:6443", "api.corp.example", true},
               {"corp.example:443", "api.corp.example", false},
               {"10.96.0.0/12", "10.111.0.1", true},
               {"10.96.0.0/12", "10.112.0.1", false},
               {"10.96.0.0/99", "10.96.0.0", false},
               {"10.0.0.1:6443", "10.0.0.1", true},
               {"0.0.1", "10.0.0.1", false},
               {"fd00::/8", "[fd12::1]", true},
               {"fd00:0::1", "[fd00::1]", true},
               {"[fd00::1]:443", "[fd00::1]", false}};
  for (const auto& c : cases) {
    const ProxyVariables variables{.https_proxy = "proxy:3128", .no_proxy = c.no_proxy};
    EXPECT_EQ(variables.ProxyFor("https", c.host, "6443").empty(), c.is_direct) << c.no_proxy << " " << c.host;
  }
}

TEST(ProxyVariables, EachSchemeHasItsOwn) {
  const ProxyVariables variables{.https_proxy = "secure", .http_proxy = "plain"};
  EXPECT_EQ(variables.ProxyFor("https", "api.example", "443"), "secure");
  EXPECT_EQ(variables.ProxyFor("http", "api.example", "80"), "plain");
}

}  // namespace
}  // namespace stowage
