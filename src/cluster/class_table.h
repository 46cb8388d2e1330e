#pragma once

#include <boost/container/small_vector.hpp>
#include <deque>
#include <optional>
#include <string>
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
  // Whether any class has had one of these traits.
  bool HasSeen(PodTraits traits) const { return Overlap(traits_seen_, traits); }
  // The classes that `selector` may match, each once. The caller must still test it.
  std::vector<ClassId> Candidates(const PodSelector& selector) const;

  // The classes of one controller's pods. With an empty kind and name, those of the namespace that have no controller.
  std::vector<ClassId> OwnedBy(std::string_view ns, std::string_view controller_kind,
                               std::string_view controller_name) const;

  // The class that `pod` belongs to, made if there is none. It gains no member.
  PodClass& For(const Pod& pod);
  void Join(PodClass& pod_class) { in_use_ += pod_class.members++ == 0 ? 1 : 0; }
  void Leave(PodClass& pod_class) { in_use_ -= --pod_class.members == 0 ? 1 : 0; }

  // Whether enough classes have no members for a Sweep to be worth it.
  bool NeedsSweep() const;
  // Frees the classes with no members.
  void Sweep();

 private:
  using List = boost::container::small_vector<ClassId, 2>;  // Many labels are on one pod only.
  using Lists = std::vector<const List*>;

  Lists InNamespaces(const std::vector<std::string>& namespaces) const;
  // Nothing if the selector needs no one label.
  std::optional<Lists> WithLabels(const Selector& selector) const;
  void IndexLater(ClassId id);

  const ResourceColumns& resources_;
  std::deque<PodClass> classes_;
  IdPool<ClassId> id_pool_;
  FlatMap<uint64_t, PodClass*> by_hash_;
  PodTraits traits_seen_{};
  size_t in_use_ = 0;
  uint64_t next_serial_ = 1;

  // Each index is filled in when it is next read.
  mutable FlatMap<std::string, List> by_namespace_;
  mutable std::vector<ClassId> not_by_namespace_;
  mutable FlatMap<uint64_t, List> by_label_;
  mutable std::vector<ClassId> not_by_label_;
  mutable FlatMap<uint64_t, std::vector<ClassId>> by_controller_;
  mutable std::vector<ClassId> not_by_controller_;
};

}  // namespace stowage
