#include <benchmark/benchmark.h>

#include "bench/dump.h"
#include "controllers/snapshot_builder.h"
#include "plugins/default_registry.h"
#include "syntax/yaml_writer.h"

namespace stowage::bench {
namespace {

// From bytes in memory to a finished snapshot.
void Load(benchmark::State& state, bool as_yaml) {
  std::string text;
  WriteDump(200, 6000, [&](std::string_view part) { text += part; });
  if (as_yaml) text = JsonToYaml(text).value();
  for ([[maybe_unused]] auto iteration : state) {
    SnapshotBuilder builder(DefaultSchema());
    const Result<LoadedSnapshot> loaded =
        builder.AddStream(OpenMemory(text), "dump").and_then([&] { return std::move(builder).Finish(); });
    if (!loaded) return state.SkipWithError(loaded.error().message.c_str());
  }
  state.counters["MB/s"] =
      benchmark::Counter(static_cast<double>(text.size()) / 1e6, benchmark::Counter::kIsIterationInvariantRate);
}

BENCHMARK_CAPTURE(Load, json, false)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(Load, yaml, true)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace stowage::bench
