#pragma once

#include <string>
#include <vector>

#include "base/flat_map.h"
#include "controllers/admission.h"
#include "decode/object_decoder.h"
#include "model/snapshot.h"

namespace stowage {

struct LoadedSnapshot {
  Snapshot snapshot;
  std::vector<std::string> warnings;
};

// Gathers objects from any number of files and servers into one Snapshot.
// A later object replaces an earlier one of the same kind, namespace and name.
class SnapshotBuilder {
 public:
  explicit SnapshotBuilder(Schema schema) : decoder_(std::move(schema)) {}

  const Schema& schema() const { return decoder_.schema(); }

  // A file, a folder with all below it, or "-". `on_read` hears the size of each read.
  [[nodiscard]] Result<> AddPath(const std::string& path, const std::function<void(size_t)>& on_read = {});
  [[nodiscard]] Result<> AddStream(std::unique_ptr<ByteSource> bytes, std::string_view origin);
  // Passes over kinds that Stowage does not need.
  [[nodiscard]] Result<> AddDocument(Field object, TypeName type);
  void Add(Object object);

  // Gives the manifests what the API server and the controllers would.
  [[nodiscard]] Result<LoadedSnapshot> Finish() &&;

 private:
  Result<> AdmitPods(const Admission& admission);

  ObjectDecoder decoder_;
  Snapshot snapshot_;
  FlatMap<uint64_t, size_t> node_positions_;
  FlatMap<uint64_t, size_t> pod_positions_;
  std::vector<std::string> workload_keys_;  // In input order.
  size_t objects_seen_ = 0;
  std::vector<std::string> warnings_;
};

}  // namespace stowage
