#include "syntax/noise.h"

#include <algorithm>
#include <cctype>
#include <utility>

#include "base/text.h"

namespace stowage {
namespace {

constexpr size_t kShownOfLine = 200;

std::string_view FirstLine(std::string_view text) {
  return Trim(text.substr(0, std::min(text.find('\n'), kShownOfLine)));
}

bool StartsWithAny(std::string_view line, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return line.starts_with(prefix); });
}

// Without a colour code, or the name of the program that PowerShell puts first.
std::string_view MessageIn(std::string_view line) {
  if (line.starts_with("\x1b[")) line.remove_prefix(line.find('m') + 1);
  if (StartsWithAny(line, {"kubectl : ", "kubectl.exe : ", "helm : ", "helm.exe : "}))
    line.remove_prefix(line.find(':') + 2);
  return line;
}

bool IsToolError(std::string_view message) {
  return StartsWithAny(message, {"Error from server", "error: ", "Error: ", "Unable to connect to the server",
                                 "The connection to the server"});
}

bool IsToolNotice(std::string_view message) {
  const auto is_digit = [](unsigned char c) { return std::isdigit(c) != 0; };
  const std::string_view word = message.substr(0, message.find(' '));
  const bool is_from_klog =
      word.size() == 5 && Contains(std::string_view("IWE"), word[0]) && std::ranges::all_of(word.substr(1), is_digit);
  const size_t go_file = word.find(".go:");
  const bool is_from_helm = go_file != std::string_view::npos && word.ends_with(':') && go_file + 5 < word.size() &&
                            is_digit(word[go_file + 4]);
  return is_from_klog || is_from_helm ||
         StartsWithAny(message, {"Warning:", "WARNING:", "warning: ", "level=WARN", "level=INFO", "level=DEBUG",
                                 "No resources found", "Pulled: ", "Digest: ", "Kubeconfig user entry", "Flag --",
                                 "Cluster info dumped to "});
}

// Whether a line that follows a notice is no more of it.
bool MayBeData(std::string_view line) {
  line = Trim(line);
  if (line.empty()) return false;
  const size_t key_end = line.find_first_of(": ");
  const bool has_key =
      key_end != std::string_view::npos && line[key_end] == ':' && !line.substr(key_end).starts_with("://");
  return has_key || Contains(std::string_view("{}[]-#%\"'&!.`/="), line[0]);
}

std::string_view ProblemAtStart(std::string_view data) {
  if (data.starts_with("```")) return "a Markdown code fence; remove the fence lines";
  if (data.starts_with("//")) return "a // comment; remove it, or begin it with #";
  if (data.starts_with("NAME: ")) return "the summary of helm install; use the output of helm template";
  if (FirstLine(data).find(":\xc2\xa0") != std::string_view::npos) {
    return "a no-break space after a colon; replace those with plain spaces";
  }
  return {};
}

class QuietSource final : public ByteSource {
 public:
  explicit QuietSource(ByteSource& text) : text_(text) {}

  Result<size_t> Read(std::span<char> buffer) override {
    while (clean_.size() - given_ < buffer.size() && !ended_) STOWAGE_TRY(CleanMore());
    const size_t size = clean_.copy(buffer.data(), buffer.size(), given_);
    given_ += size;
    return size;
  }

 private:
  static constexpr size_t kPieceBytes = size_t{64} * 1024;

  Result<> CleanMore() {
    clean_.erase(0, std::exchange(given_, 0));
    STOWAGE_ASSIGN(const std::string more, ReadUpTo(text_, kPieceBytes));
    ended_ = more.empty();
    unread_ += more;
    std::string_view rest = unread_;
    while (!rest.empty()) {
      const size_t end = rest.find('\n');
      if (end == std::string_view::npos && !ended_ && rest.size() < kPieceBytes) break;
      const size_t size = end == std::string_view::npos ? rest.size() : end + 1;
      STOWAGE_TRY(Take(rest.substr(0, size)));
      rest.remove_prefix(size);
    }
    unread_.erase(0, unread_.size() - rest.size());
    return ended_ ? noise_.Finish() : Result<>();
  }

  // A line, or a part of a very long one, which its first part speaks for.
  Result<> Take(std::string_view part) {
    const bool starts_line = std::exchange(line_has_ended_, part.ends_with('\n'));

    if (starts_line || line_is_noise_) {
      STOWAGE_ASSIGN(const std::optional<std::string_view> data, noise_.DataOn(part));
      line_is_noise_ = !data || !starts_line;
      part = data.value_or(part);
    }
    clean_ += !line_is_noise_ ? part : line_has_ended_ ? "\n" : "";
    return {};
  }

  ByteSource& text_;
  NoiseTracker noise_;
  std::string unread_;
  std::string clean_;
  size_t given_ = 0;
  bool ended_ = false;
  bool line_has_ended_ = true;
  bool line_is_noise_ = false;
};

}  // namespace

Result<std::optional<std::string_view>> NoiseTracker::DataOn(std::string_view line) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  if (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
  STOWAGE_ASSIGN(const bool is_noise, IsNoise(line));
  return is_noise ? std::nullopt : std::optional(line);
}

Result<bool> NoiseTracker::IsNoise(std::string_view line) {
  if (!in_log_ && !in_notice_ && (line.empty() || line[0] == ' ')) return false;  // Nearly every line of YAML.
  if (in_log_ || line.starts_with("==== START logs")) {
    in_log_ = line.find("==== END logs") == std::string_view::npos;  // A log need not end its last line.
    return true;
  }
  const std::string_view message = MessageIn(line);
  if (IsToolError(message))
    return Fail("holds an error from kubectl or helm, so it is not the whole cluster: {}", FirstLine(message));
  in_notice_ = IsToolNotice(message) || (in_notice_ && !MayBeData(line));
  return in_notice_;
}

Result<> NoiseTracker::Finish() const {
  if (in_log_) return Fail("is cut off within a container's logs; get the file again");
  return {};
}

Result<std::string_view> FindStartOfData(std::string_view head) {
  for (NoiseTracker noise; !head.empty();) {
    const std::string_view line = head.substr(0, head.find('\n'));
    STOWAGE_ASSIGN(const std::optional<std::string_view> data, noise.DataOn(line));
    if (data && !Trim(*data).empty() && !Trim(*data).starts_with('#')) {
      head.remove_prefix(line.size() - data->size());
      break;
    }
    head.remove_prefix(std::min(line.size() + 1, head.size()));
  }
  head = Trim(head);
  if (const std::string_view problem = ProblemAtStart(head); !problem.empty())
    return Fail("starts with {}: {}", problem, FirstLine(head));
  return head;
}

std::unique_ptr<ByteSource> WithoutNoise(ByteSource& text) { return std::make_unique<QuietSource>(text); }

}  // namespace stowage
