#include "kube/secret_text.h"

#include <absl/strings/escaping.h>

#include "syntax/byte_source.h"
#include "syntax/limits.h"

namespace stowage {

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
  return absl::Base64Unescape({text.data(), text.size()}, &bytes) ? std::optional(bytes) : std::nullopt;
}

std::string EncodeBase64(std::string_view bytes) { return absl::Base64Escape({bytes.data(), bytes.size()}); }

}  // namespace stowage
