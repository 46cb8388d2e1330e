#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// Just enough of protobuf to change a field of an API object, and leave every other byte as the server has it.
namespace stowage {

// New values for one field of an object's metadata, spec or status. Each is a string or a message.
struct ProtobufEdit {
  uint32_t part = 0;
  uint32_t field = 0;
  std::vector<std::string> values;
};

// A string or a message with its tag. Several in a row make a message.
std::string ProtobufField(uint32_t field, std::string_view value);

// `object` is in Kubernetes' envelope, as the server sends it. Nothing if it is malformed.
std::optional<std::string> EditProtobufObject(std::string_view object, std::span<const ProtobufEdit> edits);

}  // namespace stowage
