#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/flat_map.h"
#include "syntax/byte_source.h"

struct yaml_parser_s;  // NOLINT(readability-identifier-naming): libyaml's name.

namespace stowage {

struct YamlEvent {
  enum class Kind { kStreamEnd, kScalar, kMappingStart, kSequenceStart, kEnd };

  Kind kind = Kind::kStreamEnd;
  bool plain = false;
  uint32_t line = 0;
  std::string text;
};

// A YAML stream as events, with each alias replaced by the events of its anchor. Documents follow one another unmarked.
class YamlEvents {
 public:
  YamlEvents(ByteSource& text, std::string_view origin, size_t first_line);
  ~YamlEvents();

  // The event is valid until the next call.
  [[nodiscard]] Result<const YamlEvent*> Next();
  // Starts a new count of bytes against the limit on one object.
  void StartObject() { object_bytes_ = 0; }

 private:
  struct Range {
    size_t begin = 0;
    size_t end = 0;
  };
  struct OpenAnchor {
    std::string name;
    size_t begin = 0;
    size_t depth = 0;
  };

  static int ReadInput(void* self, unsigned char* buffer, size_t size, size_t* filled);
  // Sets `current_`, starts a replay, or neither. Returns whether it set `current_`.
  Result<bool> Parse();
  Result<> StartReplay(std::string_view anchor);
  Result<> Track();
  Error ParserFault() const;

  ByteSource& source_;
  std::string_view origin_;
  size_t first_line_;
  std::unique_ptr<yaml_parser_s> parser_;
  std::string read_fault_;
  size_t object_bytes_ = 0;

  YamlEvent current_;
  size_t depth_ = 0;
  std::vector<YamlEvent> recorded_;  // Everything within an anchored value of this document.
  size_t recorded_bytes_ = 0;
  std::vector<OpenAnchor> open_anchors_;
  FlatMap<std::string, Range> anchors_;
  Range replay_;
  size_t parsed_count_ = 0;
  size_t replayed_count_ = 0;
};

}  // namespace stowage
