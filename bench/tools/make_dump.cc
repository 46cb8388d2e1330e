// Prints a cluster of any size.

#include <fmt/core.h>

#include <cstdio>

#include "base/text.h"
#include "bench/awkward_shapes.h"
#include "bench/dump.h"
#include "bench/shapes.h"

namespace {

constexpr const char* kUsage = R"(usage: make_dump NODES PODS            a List, as kubectl prints it
       make_dump NODES PENDING SHAPE   basic, unique, spread or affinity, with one object on each line
       make_dump NODES PODS SHAPE      the same for an awkward shape: {}
)";

}  // namespace

int main(int argc, char** argv) {
  const auto count = [&](int position) {
    return position < argc ? static_cast<int>(stowage::ParseInteger(argv[position]).value_or(-1)) : -1;
  };
  const std::string_view name = argc == 4 ? argv[3] : "";
  const std::vector<std::string_view> awkward = stowage::bench::AwkwardShapeNames();
  std::optional<stowage::bench::ClusterShape> shape = stowage::bench::FindShape(name);
  if (count(1) < 1 || count(2) < 0 || (argc != 3 && !shape && !stowage::Contains(awkward, name))) {
    fmt::print(stderr, kUsage, stowage::Join(awkward, ", "));
    return 2;
  }
  const auto print = [](std::string_view object) { fmt::print("{}\n", object); };
  if (shape) {
    shape->nodes = count(1);
    shape->pending = count(2);
    stowage::bench::WriteShape(*shape, print);
  } else if (!name.empty()) {
    stowage::bench::WriteAwkwardShape(name, count(1), count(2), print);
  } else {
    stowage::bench::WriteDump(count(1), count(2),
                              [](std::string_view text) { std::fwrite(text.data(), 1, text.size(), stdout); });
  }
}
