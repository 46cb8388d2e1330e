#include "model/object_store.h"

#include "base/text.h"

namespace stowage {

ObjectStore::KindTable::KindTable(const KindTable& other) : objects(other.objects), revision(other.revision) {
  for (const auto& [key, object] : objects) by_key.emplace(key, &object);
}

const Object* ObjectStore::Find(size_t type, std::string_view key) const {
  const auto& by_key = TableOf(type).by_key;
  const Object* const* found = by_key.empty() ? nullptr : FindOrNull(by_key, key);
  return found ? *found : nullptr;
}

const Workload* ObjectStore::FindWorkload(std::string_view kind, std::string_view ns, std::string_view name) const {
  return Find<Workload>(WorkloadKey(kind, ns, name));
}

std::optional<Object> ObjectStore::Set(Object object) {
  if (object.type() >= tables_.size()) tables_.resize(object.type() + 1);
  KindTable& table = tables_[object.type()];
  ++table.revision;
  ++revision_;
  const auto [entry, is_new] = table.objects.try_emplace(object.StoreKey(), object);
  if (!is_new) return std::exchange(entry->second, std::move(object));
  table.by_key.emplace(entry->first, &entry->second);
  return std::nullopt;
}

std::optional<Object> ObjectStore::Erase(const Object& object) {
  if (object.type() >= tables_.size()) return std::nullopt;
  KindTable& table = tables_[object.type()];
  auto entry = table.objects.extract(object.StoreKey());
  if (!entry) return std::nullopt;
  table.by_key.erase(entry.key());
  ++table.revision;
  ++revision_;
  return std::move(entry.mapped());
}

std::vector<Object> ObjectStore::CopiesFor(const Node& model, const Node& copy) const {
  std::vector<Object> copies;
  const auto add = [&](const Object& original) {
    if (std::optional<Object> made = original.CopyFor(model, copy)) copies.push_back(std::move(*made));
  };
  for (const auto& [objects, by_key, revision] : tables_) {
    if (objects.empty() || !objects.begin()->second.IsCopiedForNodes()) continue;
    if (!objects.begin()->second.IsNamedAfterNode()) {
      for (const auto& [key, object] : objects) add(object);
    } else if (const Object* own = FindOrNull(objects, model.meta.name)) {
      add(*own);
    }
  }
  return copies;
}

Labels ObjectStore::NamespaceLabels(std::string_view ns) const {
  constexpr std::string_view kNameLabel = "kubernetes.io/metadata.name";
  const auto* listed = Find<Namespace>(ns);
  const Labels labels = listed ? listed->meta.labels : Labels();
  return labels.Has(kNameLabel) ? labels : labels.With(kNameLabel, ns);
}

bool ObjectStore::Selects(const PodSelector& selector, std::string_view ns, const Labels& labels) const {
  if (!selector.labels.Matches(labels)) return false;
  const Selector& by_label = selector.namespace_labels;
  return Contains(selector.namespaces, ns) || by_label.SelectsEverything() ||
         (!by_label.selects_nothing && by_label.Matches(NamespaceLabels(ns)));
}

}  // namespace stowage
