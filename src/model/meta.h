#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/shared.h"
#include "base/time.h"
#include "model/annotations.h"

namespace stowage {

inline constexpr std::string_view kHostnameLabel = "kubernetes.io/hostname";
inline constexpr std::string_view kZoneLabel = "topology.kubernetes.io/zone";
inline constexpr std::string_view kKoordQosLabel = "koordinator.sh/qosClass";

struct Label {
  std::string key;
  std::string value;

  auto operator<=>(const Label&) const = default;
};

uint64_t HashOf(const std::vector<Label>& labels);

// Labels or annotations: immutable, in order of key, and cheap to copy.
class Labels {
 public:
  Labels() = default;
  // Of two entries with one key, the later one stays.
  explicit Labels(std::vector<Label> entries);
  Labels(std::initializer_list<Label> entries) : Labels(std::vector(entries)) {}

  const std::string* Find(std::string_view key) const;
  bool Has(std::string_view key) const { return Find(key) != nullptr; }
  // Empty if the key is absent.
  std::string_view Value(std::string_view key) const;
  [[nodiscard]] Labels With(std::string_view key, std::string_view value) const;
  [[nodiscard]] Labels Without(std::string_view key) const;

  bool empty() const { return entries_->empty(); }
  auto begin() const { return entries_->begin(); }
  auto end() const { return entries_->end(); }
  uint64_t hash() const { return entries_.hash(); }
  bool operator==(const Labels&) const = default;
  // What empty(), begin() and hash() read.
  [[gnu::always_inline]] void Prefetch() const { entries_.Prefetch(); }

  // Swaps the entries for an equal copy that `interner` already holds.
  template <class Interner>
  void ShareThrough(Interner& interner) {
    if (!empty()) entries_ = interner.Intern(entries_);
  }

 private:
  Shared<std::vector<Label>> entries_;
};

struct OwnerReference {
  std::string kind;
  std::string name;
  std::string uid;
  bool controller = false;

  bool operator==(const OwnerReference&) const = default;
};

struct ObjectMeta {
  std::string ns;  // Empty for kinds that have no namespace.
  std::string name;
  std::string uid;  // Empty for a manifest, which no server has stored.
  std::string resource_version;
  Labels labels;
  Labels annotations;  // Only those that Stowage reads.
  std::vector<OwnerReference> owners;
  std::optional<Time> created;
  bool terminating = false;
  int32_t generation = 0;  // 0 where it is not known.

  // "namespace/name", or the name alone.
  std::string Key() const;
  // The inverse of Key.
  static ObjectMeta OfKey(std::string_view key);
  bool IsManifest() const { return uid.empty(); }
  // The owner that manages this object, or null.
  const OwnerReference* Controller() const;
  bool HasOwnerOfKind(std::string_view kind) const;
};

std::string ObjectKey(std::string_view ns, std::string_view name);

}  // namespace stowage
