// The whole reader, from bytes to a snapshot.

#include "controllers/snapshot_builder.h"
#include "fuzz/harness.h"
#include "plugins/default_registry.h"

void Fuzz(std::string_view text) {
  constexpr int32_t kMostReplicas = 1000;  // More are valid, and only slow.
  stowage::SnapshotBuilder builder(stowage::DefaultSchema());
  bool small = true;
  const auto add = [&](stowage::Field object, stowage::TypeName type) {
    const stowage::Document copy = object.Copy();
    for (const char* count : {"replicas", "parallelism"})
      small = small && stowage::Field(copy)["spec"][count].Int() < kMostReplicas;
    return builder.AddDocument(object, type);
  };
  if (!stowage::ReadObjects(stowage::OpenMemory(text), "input", add) || !small) return;
  const auto loaded = std::move(builder).Finish();
  Require(loaded || !loaded.error().message.empty());
}
