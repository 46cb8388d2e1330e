#include "syntax/protobuf.h"

namespace stowage {
namespace {

enum class WireType : uint8_t { kVarint = 0, kEightBytes = 1, kDelimited = 2, kFourBytes = 5 };

void AppendVarint(uint64_t number, std::string& bytes) {
  for (; number >= 0x80; number >>= 7U) bytes += static_cast<char>(number | 0x80U);
  bytes += static_cast<char>(number);
}

std::optional<uint64_t> TakeVarint(std::string_view& bytes) {
  uint64_t number = 0;
  for (unsigned shift = 0; shift < 64 && !bytes.empty(); shift += 7) {
    const auto byte = static_cast<unsigned char>(bytes.front());
    bytes.remove_prefix(1);
    number |= uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) return number;
  }
  return std::nullopt;
}

// How many bytes of a field's value are left, once any varint of it has been taken.
std::optional<uint64_t> TakeLength(WireType type, std::string_view& bytes) {
  switch (type) {
    case WireType::kVarint: return TakeVarint(bytes) ? std::optional<uint64_t>(0) : std::nullopt;
    case WireType::kEightBytes: return 8;
    case WireType::kDelimited: return TakeVarint(bytes);
    case WireType::kFourBytes: return 4;
  }
  return std::nullopt;
}

// `path` has a field number for each level.
// NOLINTNEXTLINE(misc-no-recursion): the path limits the depth.
std::optional<std::string> WithValuesAt(std::string_view message, std::span<const uint32_t> path,
                                        const std::vector<std::string>& values) {
  std::string edited;
  std::string_view inner;
  while (!message.empty()) {
    const std::string_view from = message;
    const std::optional<uint64_t> tag = TakeVarint(message);
    const std::optional<uint64_t> length = tag ? TakeLength(static_cast<WireType>(*tag & 7U), message) : std::nullopt;
    if (!length || *length > message.size()) return std::nullopt;
    const bool is_on_path = *tag >> 3U == path[0];
    if (is_on_path) inner = message.substr(0, *length);
    message.remove_prefix(*length);
    if (!is_on_path) edited += from.substr(0, from.size() - message.size());
  }
  if (path.size() == 1) {
    for (const std::string& value : values) edited += ProtobufField(path[0], value);
    return edited;
  }
  const std::optional<std::string> part = WithValuesAt(inner, path.subspan(1), values);
  return part ? std::optional(edited + ProtobufField(path[0], *part)) : std::nullopt;
}

}  // namespace

std::string ProtobufField(uint32_t field, std::string_view value) {
  std::string bytes;
  AppendVarint(uint64_t{field} << 3U | static_cast<uint64_t>(WireType::kDelimited), bytes);
  AppendVarint(value.size(), bytes);
  return bytes.append(value);
}

std::optional<std::string> EditProtobufObject(std::string_view object, std::span<const ProtobufEdit> edits) {
  constexpr std::string_view kMagic("k8s\0", 4);
  constexpr uint32_t kObjectInEnvelope = 2;
  if (!object.starts_with(kMagic)) return std::nullopt;
  std::optional<std::string> envelope(object.substr(kMagic.size()));
  for (const ProtobufEdit& edit : edits) {
    const uint32_t path[] = {kObjectInEnvelope, edit.part, edit.field};
    if (envelope) envelope = WithValuesAt(*envelope, path, edit.values);
  }
  return envelope ? std::optional(std::string(kMagic) + *envelope) : std::nullopt;
}

}  // namespace stowage
