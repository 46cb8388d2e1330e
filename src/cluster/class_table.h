#pragma once

#include <deque>
#include <vector>

#include "base/flat_map.h"
#include "cluster/pod_class.h"
#include "cluster/resource_columns.h"

namespace stowage {

// The pod classes. A class outlives its last pod until Sweep, so references stay valid through a Trial.
class ClassTable {
 public:
  explicit ClassTable(const ResourceColumns& resources) : resources_(resources) {}

  const PodClass& operator[](ClassId id) const { return classes_[Index(id)]; }
  PodClass& operator[](ClassId id) { return classes_[Index(id)]; }
  // By id. Swept classes are among them, with no members.
  const std::deque<PodClass>& all() const { return classes_; }
  // The classes that `selector` may match, each once. The caller must still test it.
  std::vector<ClassId> Candidates(const Selector& selector) const;

  // The class that `pod` belongs to, made if there is none. It gains no member.
  PodClass& For(const Pod& pod);
  void Join(PodClass& pod_class) { in_use_ += pod_class.members++ == 0 ? 1 : 0; }
  void Leave(PodClass& pod_class) { in_use_ -= --pod_class.members == 0 ? 1 : 0; }

  // Frees the classes with no members, if there are enough to be worth it. Returns whether it did.
  bool Sweep();

 private:
  const ResourceColumns& resources_;
  std::deque<PodClass> classes_;
  std::vector<ClassId> free_ids_;
  FlatMap<uint64_t, ClassId> by_hash_;
  size_t in_use_ = 0;
  uint64_t next_serial_ = 1;

  mutable FlatMap<uint64_t, std::vector<ClassId>> by_label_;
  mutable std::vector<ClassId> unindexed_;
};

}  // namespace stowage
