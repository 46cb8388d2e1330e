#include "kube/proxy.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <arpa/inet.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <optional>

#include "base/text.h"

namespace stowage {
namespace {

using IpAddress = std::array<uint8_t, 16>;  // IPv4 is mapped into IPv6.

std::optional<IpAddress> ParseIp(std::string_view text) {
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  const std::string spelled = (text.find(':') == std::string_view::npos ? "::ffff:" : "") + std::string(text);
  const bool is_hex_word = text.find_first_of(".:") == std::string_view::npos;
  IpAddress address{};
  if (is_hex_word || inet_pton(AF_INET6, spelled.c_str(), address.data()) != 1) return std::nullopt;
  return address;
}

bool IsInRange(const IpAddress& address, std::string_view cidr) {
  const size_t slash = cidr.find('/');
  const std::optional<IpAddress> network = ParseIp(cidr.substr(0, slash));
  const uint32_t mapped_bits = cidr.find(':') == std::string_view::npos ? 96 : 0;
  uint32_t bits = 0;
  if (!network || !absl::SimpleAtoi(std::string(cidr.substr(slash + 1)), &bits) || bits > 128U - mapped_bits)
    return false;
  for (uint32_t bit = 0; bit < bits + mapped_bits; ++bit) {
    if (((address.at(bit / 8) ^ network->at(bit / 8)) & (0x80 >> bit % 8)) != 0) return false;
  }
  return true;
}

// An entry is "*", a range, or an address or a domain with an optional port.
bool Exempts(std::string_view entry, std::string_view host, std::string_view port) {
  if (entry == "*") return true;
  const std::optional<IpAddress> address = ParseIp(host);
  if (entry.find('/') != std::string_view::npos) return address && IsInRange(*address, entry);
  if (const size_t colon = entry.rfind(':'); colon != std::string_view::npos && !ParseIp(entry)) {
    if (colon + 1 < entry.size() && entry.substr(colon + 1) != port) return false;
    entry = entry.substr(0, colon);
  }
  if (address) return address == ParseIp(entry);
  if (entry.starts_with("*.")) entry.remove_prefix(1);
  if (entry.starts_with('.')) return host.ends_with(entry);  // Only what is under the domain.
  return !entry.empty() && (host == entry || host.ends_with("." + std::string(entry)));
}

std::string EitherVariable(const char* upper, const char* lower) {
  for (const char* name : {upper, lower}) {
    const char* value = std::getenv(name);
    if (value && *value != '\0') return value;
  }
  return {};
}

}  // namespace

ProxyVariables ProxyVariables::FromEnvironment() {
  return {.https_proxy = EitherVariable("HTTPS_PROXY", "https_proxy"),
          .http_proxy = EitherVariable("HTTP_PROXY", "http_proxy"),
          .no_proxy = EitherVariable("NO_PROXY", "no_proxy")};
}

std::string ProxyVariables::ProxyFor(std::string_view scheme, std::string_view host, std::string_view port) const {
  const std::string name = absl::AsciiStrToLower(std::string(host));
  const std::string exempt = absl::AsciiStrToLower(no_proxy) + ",127.0.0.0/8,::1";
  const auto exempts = [&](std::string_view entry) { return Exempts(Trim(entry), name, port); };
  if (name == "localhost" || std::ranges::any_of(Split(exempt, ","), exempts)) return {};
  return scheme == "https" ? https_proxy : http_proxy;
}

}  // namespace stowage
