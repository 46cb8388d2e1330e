#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "base/result.h"
#include "model/features.h"
#include "syntax/json_writer.h"

namespace stowage {

enum class Format { kTable, kJson, kYaml };
enum class Tone { kPlain, kHeading, kGood, kBad, kFaint };

// How much room text has, and how much of it is wanted.
struct Layout {
  static constexpr size_t kMostColumns = 120;

  size_t columns = 0;      // 0 for no limit.
  bool lists_all = false;  // Otherwise a long list is summed up, or cut short.
};

// "Answers are those of Kubernetes 1.33.4 (the server's version)."
std::string VersionSentence(const Features& features);

// Where a command's results go. A report writes text if format() is kTable, and otherwise one JSON value.
class Output {
 public:
  using Sink = std::function<void(std::string_view)>;

  Output(Format format, bool colored, Sink sink, Layout layout = {})
      : format_(format), colored_(colored), sink_(std::move(sink)), layout_(layout) {}

  Format format() const { return format_; }
  size_t columns() const { return layout_.columns; }
  bool lists_all() const { return layout_.lists_all; }

  // Has the results say whose answers they are: in the last line of text, or the first member of the JSON.
  void NameVersion(const Features& features) { features_ = features; }

  // A line for people. Control characters are escaped, since names come from files. What does not fit goes on in more
  // lines, which begin under its first word, or else `indent` columns in.
  void Line(std::string_view text = {}, Tone tone = Tone::kPlain, std::optional<size_t> indent = std::nullopt);
  // Text that is ready to print, such as a manifest.
  void Verbatim(std::string_view text) { sink_(text); }

  JsonWriter& json() { return json_; }
  // Sends the JSON so far on its way, so that a long report is not held in memory.
  void FlushJson();
  // Ends the JSON value, as YAML if that was asked for.
  [[nodiscard]] Result<> Finish();

 private:
  std::string TakeJson();

  Format format_;
  bool colored_;
  Sink sink_;
  Layout layout_;
  JsonWriter json_;
  std::optional<Features> features_;  // Until the version has been named.
  bool wrote_text_ = false;
  bool wrote_json_ = false;
};

}  // namespace stowage
