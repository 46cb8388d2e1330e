#pragma once

#include <map>
#include <string>
#include <tuple>
#include <variant>

#include "model/hardware.h"
#include "model/node.h"
#include "model/pod.h"
#include "model/storage.h"
#include "model/usage.h"
#include "model/workload.h"

namespace stowage {

template <template <class...> class List, class... First>
using WithCatalogKinds =
    List<First..., Namespace, Workload, Service, PodDisruptionBudget, PriorityClass, RuntimeClass, LimitRange,
         PersistentVolumeClaim, PersistentVolume, StorageClass, CsiNode, CsiDriver, StorageCapacity, VolumeAttachment,
         NodeMetrics, PodMetrics, KoordNodeMetric, NodeDevices, NodeTopology>;

// Any object that Stowage reads.
using Object = WithCatalogKinds<std::variant, Node, Pod>;

const ObjectMeta& MetaOf(const Object& object);

// Every object but nodes and pods, by kind and key. A pointer stays valid until its object is erased.
class ObjectStore {
 public:
  template <class T>
  using Table = std::map<std::string, T, std::less<>>;

  ObjectStore();
  ObjectStore(const ObjectStore&);
  ObjectStore(ObjectStore&&) noexcept;
  ObjectStore& operator=(ObjectStore&&) noexcept;
  ~ObjectStore();

  // In order of key.
  template <class T>
  const Table<T>& All() const {
    return std::get<Shelf<T>>(shelves_).table;
  }

  // `key` is "namespace/name", or the name alone for a kind with no namespace.
  template <class T>
  const T* Find(std::string_view key) const {
    const auto found = All<T>().find(key);
    return found == All<T>().end() ? nullptr : &found->second;
  }
  const Workload* FindWorkload(std::string_view kind, std::string_view ns, std::string_view name) const;

  // Rises whenever an object of one of these kinds is set or erased.
  template <class... T>
  uint64_t Revision() const {
    return (std::get<Shelf<T>>(shelves_).revision + ...);
  }

  // Both pass over nodes and pods. Erase reads only the object's kind and name.
  void Set(Object object);
  void Erase(const Object& object);

  // A namespace that is not listed has only the label that every namespace has.
  Labels NamespaceLabels(std::string_view ns) const;
  bool Selects(const PodSelector& selector, std::string_view ns, const Labels& labels) const;

 private:
  template <class T>
  struct Shelf {
    Table<T> table;
    uint64_t revision = 0;
  };
  template <class... T>
  using Shelves = std::tuple<Shelf<T>...>;

  WithCatalogKinds<Shelves> shelves_;
};

}  // namespace stowage
