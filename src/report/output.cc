#include "report/output.h"

#include <array>

#include "base/text.h"
#include "syntax/yaml_writer.h"

namespace stowage {

void Output::Line(std::string_view text, Tone tone) {
  constexpr std::array kColors = {"", "1", "1;32", "1;31", "2"};
  if (!colored_ || tone == Tone::kPlain) return sink_(Printable(text) + "\n");
  sink_(fmt::format("\x1b[{}m{}\x1b[0m\n", kColors.at(static_cast<size_t>(tone)), Printable(text)));
}

void Output::FlushJson() {
  if (format_ != Format::kJson) return;
  const std::string text = json_.Take();
  wrote_json_ = wrote_json_ || !text.empty();
  sink_(text);
}

Result<> Output::Finish() {
  FlushJson();
  if (wrote_json_) sink_("\n");
  if (const std::string text = json_.Take(); !text.empty()) {
    STOWAGE_ASSIGN(const std::string yaml, JsonToYaml(text));
    sink_(yaml);
  }
  return {};
}

}  // namespace stowage
