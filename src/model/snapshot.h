#pragma once

#include <deque>
#include <vector>

#include "model/object_store.h"

namespace stowage {

// A cluster at one moment, as plain values. Pods are in input order, and no two objects share a kind and key.
struct Snapshot {
  std::vector<Node> nodes;
  std::deque<Pod> pods;
  ObjectStore objects;
};

}  // namespace stowage
