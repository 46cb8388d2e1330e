#pragma once

#include <string>
#include <vector>

#include "base/flat_map.h"
#include "controllers/admission.h"
#include "decode/object_decoder.h"
#include "model/feature_choice.h"
#include "model/snapshot.h"
#include "syntax/object_files.h"

namespace stowage {

// Null for a kind that nothing reads, and for an empty document. Fails for a kind that is missing or misspelt.
[[nodiscard]] Result<const KindInfo*> FindKindOf(Field object, TypeName type, const Schema& schema);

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

  // For the objects that follow, where they name no namespace.
  void set_default_namespace(std::string ns) { decoder_.set_default_namespace(std::move(ns)); }
  const std::string& default_namespace() const { return decoder_.default_namespace(); }

  // As ReadPath reads it.
  [[nodiscard]] Result<> AddPath(const std::string& path, const std::function<void(size_t)>& on_read = {});
  [[nodiscard]] Result<> AddStream(std::unique_ptr<ByteSource> bytes, std::string_view origin);
  // Passes over kinds that Stowage does not need.
  [[nodiscard]] Result<> AddDocument(Field object, TypeName type);
  void Add(Object object);

  // For input whose version is not known yet. Call the first before anything is added, and the last when all is. The
  // version comes from what is offered, from a snapshot or from the kubelets.
  void DeferFeatures() { decoder_.KeepDisabledFields(); }
  void OfferVersion(std::optional<KubernetesVersion> version, VersionSource source) { found_.Offer(version, source); }
  [[nodiscard]] Result<Features> SettleFeatures(const FeatureChoice& choice);

  // Gives the manifests what the API server and the controllers would.
  [[nodiscard]] Result<LoadedSnapshot> Finish() &&;

 private:
  void NoteList(Field metadata);
  Result<> AdmitPods(const Admission& admission);

  ObjectDecoder decoder_;
  FoundVersion found_;
  Snapshot snapshot_;
  FlatMap<uint64_t, size_t> node_positions_;
  FlatMap<uint64_t, size_t> pod_positions_;
  std::vector<std::string> workload_keys_;  // In input order.
  std::vector<std::string> warnings_;
};

}  // namespace stowage
