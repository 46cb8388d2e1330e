// Prints a kubectl dump of any size. Usage: make_dump NODES PODS

#include <cstdio>

#include "base/text.h"
#include "bench/dump.h"

int main(int argc, char** argv) {
  const auto count = [&](int position) { return static_cast<int>(stowage::ParseInteger(argv[position]).value_or(0)); };
  if (argc != 3 || count(1) < 1) {
    std::fputs("usage: make_dump NODES PODS\n", stderr);
    return 2;
  }
  stowage::bench::WriteDump(count(1), count(2),
                            [](std::string_view text) { std::fwrite(text.data(), 1, text.size(), stdout); });
}
