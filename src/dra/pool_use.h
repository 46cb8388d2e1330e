#pragma once

#include <map>
#include <string>
#include <utility>

#include "cluster/cluster.h"

namespace stowage::dra {

struct PoolUse {
  std::string nodes;  // Its one node's name, or a few words for several.
  size_t devices = 0;
  size_t in_use = 0;  // Whole or in part.
  std::string fault;  // "incomplete", "invalid" or empty.
};

// By driver and name, for the pools that some node reaches.
using PoolUses = std::map<std::pair<std::string, std::string>, PoolUse>;

PoolUses UseOfPools(const Cluster& cluster);

}  // namespace stowage::dra
