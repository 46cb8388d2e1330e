#include "report/output.h"

#include <algorithm>
#include <array>
#include <cstdint>

#include "base/text.h"
#include "model/feature_choice.h"
#include "report/wrap.h"
#include "syntax/yaml_writer.h"

namespace stowage {

std::string VersionSentence(const Features& features) {
  return fmt::format("Answers are those of Kubernetes {} ({}).", features.version.ToString(),
                     Describe(features.version_source));
}

void Output::Line(std::string_view text, Tone tone, std::optional<size_t> indent) {
  constexpr std::array kColors = {"", "1", "1;32", "1;31", "2"};
  wrote_text_ = true;
  const size_t width = columns() > 0 ? columns() : SIZE_MAX;
  for (const std::string& line :
       WrapWords(text, width, std::min(indent.value_or(text.find_first_not_of(" -")), width / 2))) {
    sink_(!colored_ || tone == Tone::kPlain
              ? Printable(line) + "\n"
              : fmt::format("\x1b[{}m{}\x1b[0m\n", kColors.at(static_cast<size_t>(tone)), Printable(line)));
  }
}

std::string Output::TakeJson() {
  std::string text = json_.Take();
  if (features_ && text.starts_with("{\""))
    text.insert(1, fmt::format(R"("kubernetesVersion":"{}",)", features_->version.ToString()));
  if (!text.empty()) features_.reset();
  return text;
}

void Output::FlushJson() {
  if (format_ != Format::kJson) return;
  const std::string text = TakeJson();
  wrote_json_ = wrote_json_ || !text.empty();
  sink_(text);
}

Result<> Output::Finish() {
  if (features_ && wrote_text_ && format_ == Format::kTable) Line(VersionSentence(*features_), Tone::kFaint);
  FlushJson();
  if (wrote_json_) sink_("\n");
  if (const std::string text = TakeJson(); !text.empty()) {
    STOWAGE_ASSIGN(const std::string yaml, JsonToYaml(text));
    sink_(yaml);
  }
  return {};
}

}  // namespace stowage
