#include "syntax/foreign_files.h"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "base/text.h"

namespace stowage {
namespace {

constexpr std::string_view kBundleObjects = "/cluster-resources/";

bool IsUnder(const std::string& file, std::string_view folder) {
  return ("/" + file).find(folder) != std::string::npos;
}

// Fails at the first document that is, or was meant to be, an object or a list of them.
class ObjectDetector final : public DocumentSink {
 public:
  Result<> OnDocument(Field root) override {
    constexpr std::string_view kKeys[] = {"apiVersion", "api_version", "kind", "metadata", "spec"};
    for (const Field member : root.Peek()) {
      if (Contains(kKeys, member.key())) return Found();
    }
    return {};
  }
  Result<> OnListStart(Field /*list*/) override { return Found(); }
  Result<> OnListItem(Field /*item*/) override { return Found(); }
  Result<> OnListEnd(Field /*list*/) override { return Found(); }

 private:
  static Result<> Found() { return Fail("holds objects"); }
};

}  // namespace

bool HoldsBundle(std::span<const std::string> files) {
  return std::ranges::any_of(files, [](const std::string& file) {
    const std::string_view kind = TypeKeptIn(file).kind;
    return kind == "Node" || kind == "Pod" || IsUnder(file, "/cluster-scoped-resources/core/");
  });
}

TypeName TypeKeptIn(const std::string& file) {
  constexpr std::pair<std::string_view, TypeName> kPlaces[] = {
      {"nodes", {"v1", "Node"}},
      {"pods", {"v1", "Pod"}},
      {"namespaces", {"v1", "Namespace"}},
      {"services", {"v1", "Service"}},
      {"limitranges", {"v1", "LimitRange"}},
      {"resource-quota", {"v1", "ResourceQuota"}},
      {"pvs", {"v1", "PersistentVolume"}},
      {"pvcs", {"v1", "PersistentVolumeClaim"}},
      {"deployments", {"apps/v1", "Deployment"}},
      {"replicasets", {"apps/v1", "ReplicaSet"}},
      {"statefulsets", {"apps/v1", "StatefulSet"}},
      {"daemonsets", {"apps/v1", "DaemonSet"}},
      {"jobs", {"batch/v1", "Job"}},
      {"pod-disruption-budgets", {"policy/v1", "PodDisruptionBudget"}},
      {"priorityclasses", {"scheduling.k8s.io/v1", "PriorityClass"}},
      {"storage-classes", {"storage.k8s.io/v1", "StorageClass"}},
      {"volumeattachments", {"storage.k8s.io/v1", "VolumeAttachment"}}};
  const size_t start = ("/" + file).rfind(kBundleObjects);
  if (start == std::string::npos || !file.ends_with(".json")) return {};
  const std::string_view below = std::string_view(file).substr(start + kBundleObjects.size() - 1);
  const std::string_view place = below.substr(0, below.find_first_of("/."));
  const auto* found = std::ranges::find(kPlaces, place, [](const auto& each) { return each.first; });
  return found == std::end(kPlaces) ? TypeName() : found->second;
}

bool RecordsCollectionErrors(const std::string& file) {
  return std::filesystem::path(file).parent_path().filename() == "cluster-resources" && file.ends_with("-errors.json");
}

bool IsForeignFile(const std::string& file, bool in_bundle) {
  if (!TypeKeptIn(file).kind.empty()) return false;
  const bool is_gathered = IsUnder(file, "/cluster-scoped-resources/") || IsUnder(file, "/namespaces/");
  if (in_bundle && !is_gathered && file.ends_with(".json")) return true;
  size_t size = 0;
  Result<std::unique_ptr<ByteSource>> bytes = OpenFile(file, [&](size_t more) { size += more; });
  ObjectDetector detector;
  return bytes && ReadStream(std::move(*bytes), file, detector) && size > 0;
}

}  // namespace stowage
