#include "kube/secret_text.h"

#include "base/text.h"
#include "syntax/byte_source.h"
#include "syntax/limits.h"

namespace stowage {
namespace {

constexpr std::string_view kBase64Digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

}  // namespace

Result<std::string> ReadSecretFile(const std::string& path) {
  STOWAGE_ASSIGN(const std::unique_ptr<ByteSource> file, OpenFile(path));
  Result<std::string> text = ReadUpTo(*file, limits::kMiB);
  if (!text) return Fail("{}: {}", path, text.error().message);
  if (text->size() == limits::kMiB) return Fail("{}: is over 1 MiB, so it is not a token or a certificate", path);
  text->shrink_to_fit();
  return text;
}

Result<std::string> ReadPem(const Pem& pem) {
  return pem.data.empty() && !pem.file.empty() ? ReadSecretFile(pem.file) : pem.data;
}

std::optional<std::string> DecodeBase64(std::string_view text) {
  std::string bytes;
  size_t bits = 0;
  size_t held = 0;
  for (const char c : text.substr(0, text.find_last_not_of("= \t\r\n") + 1)) {
    if (Contains(std::string_view(" \t\r\n"), c)) continue;
    const size_t digit = kBase64Digits.find(c);
    if (digit == std::string_view::npos) return std::nullopt;
    bits = bits << 6U | digit;
    held += 6;
    if (held < 8) continue;
    held -= 8;
    bytes += static_cast<char>(bits >> held);
  }
  return bytes;
}

std::string EncodeBase64(std::string_view bytes) {
  std::string text;
  size_t bits = 0;
  size_t held = 0;
  for (const char c : bytes) {
    bits = bits << 8U | static_cast<unsigned char>(c);
    for (held += 8; held >= 6; held -= 6) text += kBase64Digits[bits >> (held - 6) & 63U];
  }
  if (held > 0) text += kBase64Digits[bits << (6 - held) & 63U];
  return text.append((4 - text.size() % 4) % 4, '=');
}

}  // namespace stowage
