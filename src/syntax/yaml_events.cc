#include "syntax/yaml_events.h"

#include <yaml.h>

#include "syntax/limits.h"

namespace stowage {
namespace {

std::string_view TextOf(const yaml_char_t* text) { return text ? reinterpret_cast<const char*>(text) : ""; }

}  // namespace

YamlEvents::YamlEvents(ByteSource& text, std::string_view origin, size_t first_line)
    : source_(text), origin_(origin), first_line_(first_line), parser_(std::make_unique<yaml_parser_t>()) {
  yaml_parser_initialize(parser_.get());
  yaml_parser_set_input(parser_.get(), &YamlEvents::ReadInput, this);
}

YamlEvents::~YamlEvents() { yaml_parser_delete(parser_.get()); }

int YamlEvents::ReadInput(void* self, unsigned char* buffer, size_t size, size_t* filled) {
  auto& events = *static_cast<YamlEvents*>(self);
  const std::span text(reinterpret_cast<char*>(buffer), size);
  const Result<size_t> read = events.source_.Read(text);
  events.object_bytes_ += read.value_or(0);
  if (!read) events.read_fault_ = read.error().message;
  if (events.object_bytes_ > limits::kObjectBytes) {
    events.read_fault_ =
        fmt::format("one object is over {} MiB, which is the limit", limits::kObjectBytes / limits::kMiB);
  }
  *filled = read.value_or(0);
  return events.read_fault_.empty() ? 1 : 0;
}

Error YamlEvents::ParserFault() const {
  if (!read_fault_.empty()) return {fmt::format("{}: {}", origin_, read_fault_)};
  const std::string_view problem = parser_->problem ? parser_->problem : "out of memory";
  if (parser_->error == YAML_READER_ERROR) {
    return {fmt::format("{}: not text at byte {}: {}; save it as UTF-8", origin_, parser_->problem_offset, problem)};
  }
  std::string message = fmt::format("{}:{}:{}: not valid YAML: {}", origin_, parser_->problem_mark.line + first_line_,
                                    parser_->problem_mark.column + 1, problem);
  if (parser_->context)
    message += fmt::format(" {} from line {}", parser_->context, parser_->context_mark.line + first_line_);
  if (parser_->buffer.pointer && *parser_->buffer.pointer == '\t') message += "; indent with spaces, not tabs";
  return {message};
}

Result<bool> YamlEvents::Parse() {
  yaml_event_t event;
  if (yaml_parser_parse(parser_.get(), &event) == 0) return Fail(ParserFault());
  const std::unique_ptr<yaml_event_t, void (*)(yaml_event_t*)> release(&event, yaml_event_delete);
  ++parsed_count_;
  current_.line = static_cast<uint32_t>(event.start_mark.line + first_line_);
  current_.text.clear();
  std::string_view anchor;
  switch (event.type) {
    case YAML_SCALAR_EVENT:
      current_.kind = YamlEvent::Kind::kScalar;
      current_.plain =
          event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE && TextOf(event.data.scalar.tag) != YAML_STR_TAG;
      current_.text.assign(reinterpret_cast<const char*>(event.data.scalar.value), event.data.scalar.length);
      anchor = TextOf(event.data.scalar.anchor);
      break;
    case YAML_MAPPING_START_EVENT:
      current_.kind = YamlEvent::Kind::kMappingStart;
      anchor = TextOf(event.data.mapping_start.anchor);
      break;
    case YAML_SEQUENCE_START_EVENT:
      current_.kind = YamlEvent::Kind::kSequenceStart;
      anchor = TextOf(event.data.sequence_start.anchor);
      break;
    case YAML_MAPPING_END_EVENT:
    case YAML_SEQUENCE_END_EVENT: current_.kind = YamlEvent::Kind::kEnd; break;
    case YAML_STREAM_END_EVENT: current_.kind = YamlEvent::Kind::kStreamEnd; break;
    case YAML_ALIAS_EVENT: STOWAGE_TRY(StartReplay(TextOf(event.data.alias.anchor))); return false;
    default:  // A document starts or ends.
      anchors_.clear();
      recorded_.clear();
      recorded_bytes_ = 0;
      return false;
  }
  if (!anchor.empty()) open_anchors_.push_back({std::string(anchor), recorded_.size(), depth_});
  return true;
}

Result<> YamlEvents::StartReplay(std::string_view anchor) {
  const Range* range = FindOrNull(anchors_, anchor);
  if (!range) {
    return Fail("{}:{}: the alias *{} has no anchor &{} before it in this document", origin_, current_.line, anchor,
                anchor);
  }
  replay_ = *range;
  replayed_count_ += range->end - range->begin;
  if (replayed_count_ > limits::kAliasValues + limits::kAliasRatio * parsed_count_) {
    return Fail("{}:{}: aliases expand to over {} values, which is the limit", origin_, current_.line,
                limits::kAliasValues);
  }
  return {};
}

Result<> YamlEvents::Track() {
  if (current_.kind == YamlEvent::Kind::kMappingStart || current_.kind == YamlEvent::Kind::kSequenceStart) ++depth_;
  if (current_.kind == YamlEvent::Kind::kEnd) --depth_;
  if (depth_ > limits::kNesting) {
    return Fail("{}:{}: nests deeper than the limit of {}", origin_, current_.line, limits::kNesting);
  }
  if (!open_anchors_.empty()) {
    recorded_.push_back(current_);
    recorded_bytes_ += sizeof(YamlEvent) + current_.text.size();
  }
  if (object_bytes_ > limits::kObjectBytes || recorded_bytes_ > 2 * limits::kObjectBytes) {
    return Fail("{}:{}: aliases expand to over {} MiB, which is the limit", origin_, current_.line,
                limits::kObjectBytes / limits::kMiB);
  }
  if (!open_anchors_.empty() && open_anchors_.back().depth == depth_) {
    anchors_[open_anchors_.back().name] = {open_anchors_.back().begin, recorded_.size()};
    open_anchors_.pop_back();
  }
  return {};
}

Result<const YamlEvent*> YamlEvents::Next() {
  for (bool ready = false; !ready;) {
    if (replay_.begin < replay_.end) {
      current_ = recorded_[replay_.begin++];
      object_bytes_ += current_.text.size();
      break;
    }
    STOWAGE_ASSIGN(ready, Parse());
  }
  STOWAGE_TRY(Track());
  return &current_;
}

}  // namespace stowage
