#include "report/markdown.h"

#include <algorithm>

#include "base/text.h"

namespace stowage {
namespace {

// Names come from files, and must not turn into markup, links or mentions.
std::string EscapedForMarkdown(std::string_view text) {
  constexpr std::string_view kMarkup = "\\`*_[]<>|&~#!$";
  constexpr std::string_view kZeroWidthSpace = "&#8203;";
  std::vector<std::string> lines;
  for (const std::string_view line : Split(text, "\n")) {
    std::string& escaped = lines.emplace_back();
    for (const char c : Printable(line)) {
      if (Contains(kMarkup, c)) escaped += '\\';
      if ((c == '/' && escaped.ends_with(':')) || (c == '.' && escaped.ends_with("www"))) escaped += kZeroWidthSpace;
      escaped += c;
      if (c == '@' || c == '#') escaped += kZeroWidthSpace;
    }
  }
  return Join(lines, "<br>");
}

std::string MarkdownTable(const Page::Listing& listing) {
  constexpr size_t kMostRows = 50;
  const auto rows = std::span(listing.rows).first(std::min(kMostRows, listing.rows.size()));
  std::vector<size_t> used;
  for (size_t i = 0; i < listing.columns.size(); ++i) {
    if (std::ranges::any_of(rows, [&](const auto& row) { return !row[i].empty(); })) used.push_back(i);
  }
  const auto line = [&](const std::vector<std::string>& cells) {
    std::string text = "|";
    for (const size_t i : used) text += fmt::format(" {} |", EscapedForMarkdown(cells[i]));
    return text + "\n";
  };
  std::string table = line(listing.columns) + line(std::vector<std::string>(listing.columns.size(), "---"));
  for (const std::vector<std::string>& row : rows) table += line(row);
  if (listing.rows.size() > rows.size()) table += fmt::format("\nAnd {} more.\n", listing.rows.size() - rows.size());
  return table;
}

}  // namespace

std::string RenderMarkdown(const Page& page) {
  std::string text = fmt::format("### {}\n\n{}\n", EscapedForMarkdown(page.headline), EscapedForMarkdown(page.context));
  if (!page.question.empty()) text += fmt::format("\nCommand: {}\n", EscapedForMarkdown(page.question));
  for (const Page::Listing& listing : page.listings) {
    if (listing.rows.empty()) continue;
    text += fmt::format("\n**{}.** {}\n\n{}", EscapedForMarkdown(listing.title), EscapedForMarkdown(listing.about),
                        MarkdownTable(listing));
  }
  return text;
}

}  // namespace stowage
