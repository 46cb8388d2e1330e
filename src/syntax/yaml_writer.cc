#include "syntax/yaml_writer.h"

#include <yaml.h>

#include <algorithm>
#include <cctype>
#include <memory>

#include "base/text.h"

namespace stowage {
namespace {

bool NeedsQuotes(std::string_view text) {
  constexpr std::string_view kWords[] = {"y", "n", "yes", "no", "on", "off", "true", "false", "null"};
  if (text.empty() || std::isalpha(static_cast<unsigned char>(text[0])) == 0) return true;
  for (const std::string_view line_break : {"\xc2\x85", "\xe2\x80\xa8", "\xe2\x80\xa9"}) {
    if (text.find(line_break) != std::string_view::npos) return true;
  }
  std::string lower(text.substr(0, 6));
  std::ranges::transform(lower, lower.begin(), [](unsigned char c) { return static_cast<char>(std::tolower(c)); });
  return Contains(kWords, lower);
}

void UseBlockStyle(yaml_event_t& event) {
  if (event.type == YAML_MAPPING_START_EVENT) event.data.mapping_start.style = YAML_BLOCK_MAPPING_STYLE;
  if (event.type == YAML_SEQUENCE_START_EVENT) event.data.sequence_start.style = YAML_BLOCK_SEQUENCE_STYLE;
  if (event.type != YAML_SCALAR_EVENT) return;
  auto& scalar = event.data.scalar;
  if (!NeedsQuotes({reinterpret_cast<const char*>(scalar.value), scalar.length})) {
    scalar.style = YAML_PLAIN_SCALAR_STYLE;  // The emitter still quotes text that its syntax cannot hold.
    scalar.plain_implicit = scalar.quoted_implicit = 1;
  }
}

int AppendOutput(void* text, unsigned char* bytes, size_t size) {
  static_cast<std::string*>(text)->append(reinterpret_cast<const char*>(bytes), size);
  return 1;
}

}  // namespace

// JSON is YAML already, so its events need only a change of style.
Result<std::string> JsonToYaml(std::string_view json) {
  std::string yaml;
  yaml_parser_t parser;
  yaml_parser_initialize(&parser);
  const std::unique_ptr<yaml_parser_t, void (*)(yaml_parser_t*)> release_parser(&parser, yaml_parser_delete);
  yaml_parser_set_input_string(&parser, reinterpret_cast<const unsigned char*>(json.data()), json.size());

  yaml_emitter_t emitter;
  yaml_emitter_initialize(&emitter);
  const std::unique_ptr<yaml_emitter_t, void (*)(yaml_emitter_t*)> release_emitter(&emitter, yaml_emitter_delete);
  yaml_emitter_set_output(&emitter, AppendOutput, &yaml);
  yaml_emitter_set_unicode(&emitter, 1);
  yaml_emitter_set_width(&emitter, -1);

  for (bool more = true; more;) {
    yaml_event_t event;
    if (yaml_parser_parse(&parser, &event) == 0) return Fail("cannot write YAML ({}); use -o json", parser.problem);
    more = event.type != YAML_STREAM_END_EVENT;
    UseBlockStyle(event);
    if (yaml_emitter_emit(&emitter, &event) == 0) return Fail("cannot write YAML ({}); use -o json", emitter.problem);
  }
  return yaml;
}

}  // namespace stowage
