#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/result.h"
#include "kube/rest_config.h"

// Reading tokens, keys and certificates. No error quotes their text.
namespace stowage {

[[nodiscard]] Result<std::string> ReadSecretFile(const std::string& path);
// Empty where neither data nor a file is given.
[[nodiscard]] Result<std::string> ReadPem(const Pem& pem);

// Passes over white space. Nothing if `text` is not base64.
std::optional<std::string> DecodeBase64(std::string_view text);
std::string EncodeBase64(std::string_view bytes);

}  // namespace stowage
