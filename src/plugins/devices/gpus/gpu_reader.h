#pragma once

#include <vector>

#include "base/warning_set.h"
#include "cluster/caches.h"
#include "plugins/devices/gpus/gpu_allocation.h"
#include "plugins/devices/gpus/gpu_annotation.h"
#include "plugins/devices/gpus/gpus.h"
#include "plugins/devices/gpus/node_devices.h"

namespace stowage {

struct NodeGpus {
  std::vector<Gpu> gpus;  // In order of index.
  // Whether the node's count of nvidia.com/gpu tells all: it has no Device, and its pods ask for nothing else.
  bool plain = true;
  bool is_described = false;       // By a Device.
  bool knows_koordinator = false;  // It has a Device, or lists koordinator.sh/gpu.
  bool guessed = false;            // Some pod's cards are not on record.
  size_t pods = 0;
};

// Works out a node's cards and their use from its Device or its allocatable GPUs, and from its pods. It keeps no
// ledger, so a restart or an undone Trial loses nothing.
//
// A pod whose cards are not on record is taken to be on the last ones with room for it.
class GpuReader {
 public:
  explicit GpuReader(const Cluster& cluster) : cluster_(cluster), annotations_(cluster) {}

  // `one_change` says that `into` was true until the node's last change. If that placed a pod, only it is read.
  void Read(NodeId node, NodeGpus& into, bool one_change = false);
  std::vector<std::string> TakeWarnings() { return warnings_.Take(); }

 private:
  void ListGpus(NodeId node, NodeGpus& into);
  bool ChargeRecorded(PodId pod, NodeGpus& into);
  bool ChargeAnnotated(PodId pod, std::vector<Gpu>& gpus);

  const Cluster& cluster_;
  KeyedCache<uint64_t, Result<std::vector<GpuShare>>> annotations_;  // By class.
  WarningSet warnings_;
  std::vector<GpuRequest> unrecorded_;  // Kept for its memory.
};

// A node's cards and how much of each is in use. Empty for a node without GPUs.
std::vector<Gpu> GpusOf(const Cluster& cluster, NodeId node);

// Puts `gpus` in the allocation, in place of any that it had, with the annotation where Koordinator is in use.
void AllocateGpus(const Cluster& cluster, const PodClass& pod, NodeId node, const NodeGpus& host,
                  std::vector<int32_t> gpus, Allocation& allocation);

}  // namespace stowage
