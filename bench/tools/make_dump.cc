// Prints a cluster of any size.

#include <fmt/core.h>

#include <cstdio>

#include "base/text.h"
#include "bench/dump.h"
#include "bench/shapes.h"

namespace {

constexpr std::string_view kUsage = R"(usage: make_dump NODES PODS            a List, as kubectl prints it
       make_dump NODES PENDING SHAPE   basic, unique, spread or affinity, with one object on each line
)";

}  // namespace

int main(int argc, char** argv) {
  const auto count = [&](int position) {
    return position < argc ? static_cast<int>(stowage::ParseInteger(argv[position]).value_or(-1)) : -1;
  };
  std::optional<stowage::bench::ClusterShape> shape = stowage::bench::FindShape(argc == 4 ? argv[3] : "");
  if (count(1) < 1 || count(2) < 0 || (argc != 3 && !shape)) {
    fmt::print(stderr, "{}", kUsage);
    return 2;
  }
  if (shape) {
    shape->nodes = count(1);
    shape->pending = count(2);
    stowage::bench::WriteShape(*shape, [](std::string_view object) { fmt::print("{}\n", object); });
  } else {
    stowage::bench::WriteDump(count(1), count(2),
                              [](std::string_view text) { std::fwrite(text.data(), 1, text.size(), stdout); });
  }
}
