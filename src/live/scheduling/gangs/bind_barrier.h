#pragma once

#include <map>
#include <string>
#include <vector>

#include "gangs/gang.h"
#include "live/scheduling/binder.h"

namespace stowage {

// Holds back the binds of a gang until the PreBind work of all its members is done. If the gang loses a member that it
// needs before then, none is bound.
class BindBarrier {
 public:
  BindBarrier(const Cluster& cluster, Binder& binder) : cluster_(cluster), binder_(binder) {}

  // The pods have been given to the binder, which holds them. They join any of their gang that still wait.
  void Add(const Gang& gang, std::span<const PodId> pods);
  bool Holds(const Gang& gang) const { return by_gang_.contains(gang.Key()); }
  // Lets go the gangs that are ready. Returns the pods of those that have fallen short, which it has unplaced.
  std::vector<PodId> Advance();

 private:
  struct Waiting {
    std::vector<PodId> pods;
    size_t in_place = 0;  // Of the whole gang, when its last member was placed.
  };

  bool HasFallenShort(const Waiting& waiting) const;

  const Cluster& cluster_;
  Binder& binder_;
  std::map<std::string, Waiting> by_gang_;
};

}  // namespace stowage
