#pragma once

#include <deque>
#include <vector>

#include "model/catalog.h"

namespace stowage {

// A cluster at one moment, as plain values. Pods are in input order, and no two objects share a kind and key.
struct Snapshot {
  std::vector<Node> nodes;
  std::deque<Pod> pods;
  Catalog catalog;
};

}  // namespace stowage
