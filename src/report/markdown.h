#pragma once

#include <string>

#include "report/html/page.h"

namespace stowage {

// A page's headline and listings as GitHub's Markdown, short enough for a comment on a pull request.
std::string RenderMarkdown(const Page& page);

}  // namespace stowage
