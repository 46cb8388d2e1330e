#pragma once

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/type_index.h"
#include "model/meta.h"

namespace stowage {

class JsonWriter;

// What a pod is given on its node besides room, such as volumes, GPUs or cores. Each plugin adds a part of its own type
// when it reserves. The cluster holds it from Place to Unplace, and tells each PlacementListener of both.
class Allocation {
 public:
  // It holds names, never ids or pointers, since copies of the cluster share it.
  class Part {
   public:
    virtual ~Part() = default;
    // Adds its members to a placement's JSON object.
    virtual void WriteJson(const ObjectMeta& /*pod*/, JsonWriter& /*json*/) const {}
    // For a person: "GPU 0,1". Empty leaves it out.
    virtual std::string Describe() const { return {}; }
    // Whether it becomes real only by its plugin's PreBind, so that a pod made with its nodeName would not get it.
    virtual bool NeedsPreBind() const { return false; }
  };

  // Null if it has no such part.
  template <class T>
  const T* Find() const {
    for (size_t i = 0; i < types_.size(); ++i) {
      if (types_[i] == TypeIndex<Part>::Of<T>()) return static_cast<const T*>(parts_[i].get());
    }
    return nullptr;
  }

  // Replaces any part of the same type.
  template <class T>
  void Set(T part) {
    const size_t at = std::ranges::find(types_, TypeIndex<Part>::Of<T>()) - types_.begin();
    if (at == types_.size()) {
      types_.push_back(TypeIndex<Part>::Of<T>());
      parts_.emplace_back();
    }
    parts_[at] = std::make_unique<const T>(std::move(part));
  }

  std::span<const std::unique_ptr<const Part>> parts() const { return {parts_.data(), parts_.size()}; }
  bool empty() const { return parts_.empty() && annotations.empty(); }

  std::vector<Label> annotations;  // To be written on the pod with its bind.

 private:
  boost::container::small_vector<size_t, 1> types_;
  boost::container::small_vector<std::unique_ptr<const Part>, 1> parts_;
};

// Null for an empty allocation, which is what most pods have.
using AllocationPtr = std::shared_ptr<const Allocation>;

template <class T>
const T* PartOf(const AllocationPtr& allocation) {
  return allocation ? allocation->Find<T>() : nullptr;
}

}  // namespace stowage
