#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <vector>

namespace stowage {

// Dense indexes. An id is reused once its object has left the cluster.
enum class NodeId : uint32_t {};
enum class PodId : uint32_t {};
enum class ClassId : uint32_t {};
enum class BudgetId : uint32_t {};
enum class ResourceId : uint32_t { kPods, kCpu, kMemory, kEphemeralStorage };

template <class Id>
  requires std::is_enum_v<Id>
constexpr size_t Index(Id id) {
  return static_cast<size_t>(id);
}

template <class Id>
constexpr Id IdAt(size_t index) {
  return static_cast<Id>(index);
}

// A vector that only its own kind of id can index.
template <class Id, class T>
class IdVector : public std::vector<T> {
 public:
  using std::vector<T>::vector;

  T& operator[](Id id) { return std::vector<T>::operator[](Index(id)); }
  const T& operator[](Id id) const { return std::vector<T>::operator[](Index(id)); }
};

}  // namespace stowage
