#pragma once

#include <array>
#include <string>
#include <vector>

#include "base/time.h"
#include "report/output.h"

namespace stowage {

// What an HTML report says, as plain values. page.js decides how it looks. Parts with no rows are left out.
struct Page {
  struct Figure {
    std::string label;
    std::string value;
    Tone tone = Tone::kPlain;
  };

  // Percentages are in the order of `resources`.
  struct Load {
    struct Row {
      std::string node;
      std::vector<double> before;
      std::vector<double> after;
      std::string state;
      Tone tone = Tone::kPlain;
      std::string note;
      std::array<std::string, 2> place;  // Its pool and its zone.
    };

    std::string title;
    std::string about;
    std::vector<std::string> resources;
    std::vector<double> lower;  // Either may be empty.
    std::vector<double> upper;
    std::vector<Row> rows;
  };

  struct Listing {
    std::string title;
    std::string about;
    std::vector<std::string> columns;  // One with nothing in it is left out.
    std::vector<std::vector<std::string>> rows;
    bool urgent = false;  // It comes before the loads.
  };

  struct GpuNode {
    struct Use {
      int32_t index = 0;
      int32_t before = 0;
      int32_t after = 0;
      bool healthy = true;
    };

    std::string node;
    std::vector<Use> gpus;
  };

  std::string kind;  // "Rebalancing plan"
  std::string headline;
  std::string context;
  std::vector<Figure> figures;
  std::vector<Load> loads;
  std::vector<Listing> listings;
  std::vector<GpuNode> gpus;
  std::string question;  // The command line.
};

// One HTML file that needs nothing else.
std::string RenderPage(const Page& page, Time made);

}  // namespace stowage
