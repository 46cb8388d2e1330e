#pragma once

#include <deque>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "base/flat_map.h"
#include "model/object.h"
#include "model/pod.h"
#include "model/storage.h"
#include "model/usage.h"
#include "model/workload.h"

namespace stowage {

// Every object but nodes and pods, by kind and key. A key is "namespace/name", or the name alone for a kind with no
// namespace. A pointer to an object is good until that object is set again or erased.
class ObjectStore {
  using Objects = std::map<std::string, Object, std::less<>>;

 public:
  // Some objects of one kind, as pairs of key and object, in order of key.
  template <class T>
  class Range {
   public:
    class Iterator {
     public:
      explicit Iterator(Objects::const_iterator at) : at_(at) {}
      std::pair<const std::string&, const T&> operator*() const { return {at_->first, *at_->second.template As<T>()}; }
      void operator++() { ++at_; }
      bool operator==(const Iterator&) const = default;

     private:
      Objects::const_iterator at_;
    };

    Range(Objects::const_iterator first, Objects::const_iterator last) : first_(first), last_(last) {}
    Iterator begin() const { return Iterator(first_); }
    Iterator end() const { return Iterator(last_); }
    bool empty() const { return first_ == last_; }

   private:
    Objects::const_iterator first_;
    Objects::const_iterator last_;
  };

  template <class T>
  Range<T> All() const {
    const Objects& objects = TableOf(Object::TypeOf<T>()).objects;
    return {objects.begin(), objects.end()};
  }
  template <class T>
  Range<T> InNamespace(std::string_view ns) const {
    const Objects& objects = TableOf(Object::TypeOf<T>()).objects;
    if (objects.empty()) return {objects.end(), objects.end()};
    return {objects.lower_bound(std::string(ns) + '/'), objects.lower_bound(std::string(ns) + char{'/' + 1})};
  }

  // Each gives null where there is no such object.
  template <class T>
  const T* Find(std::string_view key) const {
    const Object* found = Find(Object::TypeOf<T>(), key);
    return found ? found->As<T>() : nullptr;
  }
  const Workload* FindWorkload(std::string_view kind, std::string_view ns, std::string_view name) const;
  // The stored object that has the kind and name of this one.
  const Object* FindLike(const Object& object) const { return Find(object.type(), object.StoreKey()); }

  // Rises whenever an object of one of these kinds is set or erased.
  template <class... T>
  uint64_t Revision() const {
    return (TableOf(Object::TypeOf<T>()).revision + ...);
  }

  // The same for any kind.
  uint64_t revision() const { return revision_; }

  // Both return the object that was there. Erase reads only the kind and name of the one that it is given.
  std::optional<Object> Set(Object object);
  std::optional<Object> Erase(const Object& object);

  // What describes `model` besides its Node, made out for `copy`: volume limits, devices, local storage and the like.
  std::vector<Object> CopiesFor(const Node& model, const Node& copy) const;

  // A namespace that is not listed has only the label that every namespace has.
  Labels NamespaceLabels(std::string_view ns) const;
  bool Selects(const PodSelector& selector, std::string_view ns, const Labels& labels) const;

 private:
  struct KindTable {
    KindTable() = default;
    KindTable(const KindTable& other);
    KindTable& operator=(const KindTable& other) { return *this = KindTable(other); }
    KindTable(KindTable&&) = default;
    KindTable& operator=(KindTable&&) = default;
    ~KindTable() = default;

    Objects objects;
    FlatMap<std::string_view, const Object*> by_key;  // Into `objects`, since most reads are of one object.
    uint64_t revision = 0;
  };

  const KindTable& TableOf(size_t type) const {
    static const KindTable kNone;
    return type < tables_.size() ? tables_[type] : kNone;
  }
  const Object* Find(size_t type, std::string_view key) const;

  std::deque<KindTable> tables_;  // By Object::type. A deque, so that a new kind moves no other.
  uint64_t revision_ = 0;
};

}  // namespace stowage
