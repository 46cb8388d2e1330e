#include "model/object_store.h"

#include "base/text.h"

namespace stowage {
namespace {

template <class T>
constexpr bool kInCatalog = !std::is_same_v<T, Node> && !std::is_same_v<T, Pod>;

std::string WorkloadKey(std::string_view kind, std::string_view ns, std::string_view name) {
  return fmt::format("{}/{}/{}", ns, name, kind);
}

std::string CatalogKey(const Object& object) {
  const ObjectMeta& meta = MetaOf(object);
  const auto* workload = std::get_if<Workload>(&object);
  return workload ? WorkloadKey(workload->kind, meta.ns, meta.name) : meta.Key();
}

}  // namespace

const ObjectMeta& MetaOf(const Object& object) {
  return std::visit([](const auto& each) -> const ObjectMeta& { return each.meta; }, object);
}

ObjectStore::ObjectStore() = default;
ObjectStore::ObjectStore(const ObjectStore&) = default;
ObjectStore::ObjectStore(ObjectStore&&) noexcept = default;
ObjectStore& ObjectStore::operator=(ObjectStore&&) noexcept = default;
ObjectStore::~ObjectStore() = default;

const Workload* ObjectStore::FindWorkload(std::string_view kind, std::string_view ns, std::string_view name) const {
  return Find<Workload>(WorkloadKey(kind, ns, name));
}

void ObjectStore::Set(Object object) {
  std::string key = CatalogKey(object);
  std::visit(
      [&]<class T>(T& each) {
        if constexpr (kInCatalog<T>) {
          auto& shelf = std::get<Shelf<T>>(shelves_);
          shelf.table.insert_or_assign(std::move(key), std::move(each));
          ++shelf.revision;
        }
      },
      object);
}

void ObjectStore::Erase(const Object& object) {
  const std::string key = CatalogKey(object);
  std::visit(
      [&]<class T>(const T&) {
        if constexpr (kInCatalog<T>) {
          auto& shelf = std::get<Shelf<T>>(shelves_);
          shelf.revision += shelf.table.erase(key);
        }
      },
      object);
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
