#pragma once

#include <string>
#include <vector>

#include "rehearsal/shortfall.h"
#include "report/html/page.h"

// Pieces that the reports of `check` and `drill` share.
namespace stowage {

void WriteRemedies(const std::vector<Remedy>& remedies, JsonWriter& json);
void WriteShortfalls(std::string_view key, const std::vector<Shortfall>& shortfalls, JsonWriter& json);

// A reason, and then each fix, under the heading of what they are about.
void PrintReason(std::string_view reason, const std::vector<Remedy>& remedies, Output& out);

// One to a line, for a cell of a page.
std::string ListRemedies(const std::vector<Remedy>& remedies);
// "3 of 5"
std::string RunningOf(const Shortfall& shortfall);
Page::Listing WarningListing(const std::vector<std::string>& warnings);

}  // namespace stowage
