#pragma once

#include "cluster/change_cursor.h"
#include "plugins/devices/gpus/gpu_reader.h"

namespace stowage {

// Every node's GPUs and their use, for all the plugins that need them. Call CatchUp before reading it.
class GpuIndex {
 public:
  explicit GpuIndex(const Cluster& cluster) : cluster_(cluster), reader_(cluster), cursor_(cluster) {}

  // Reads the nodes that have changed since the last call.
  void CatchUp() {
    const size_t capacity = cluster_.nodes().capacity();
    gpus_.resize(capacity);
    rooms_.resize(capacity);
    not_plain_.Grow(capacity);
    cursor_.CatchUp([&](NodeId node) {
      reader_.Read(node, gpus_[node], cursor_.HasChangedOnce(node));
      rooms_[node] = GpuRoom::Of(gpus_[node].gpus);
      not_plain_.Set(node, !gpus_[node].plain);
    });
  }

  const NodeGpus& On(NodeId node) const { return gpus_[node]; }
  const GpuRoom& RoomOn(NodeId node) const { return rooms_[node]; }
  // The nodes whose count of nvidia.com/gpu does not tell all.
  const NodeMask& not_plain() const { return not_plain_; }
  std::vector<std::string> TakeWarnings() { return reader_.TakeWarnings(); }

 private:
  const Cluster& cluster_;
  GpuReader reader_;
  ChangeCursor cursor_;
  IdVector<NodeId, NodeGpus> gpus_;
  IdVector<NodeId, GpuRoom> rooms_;
  NodeMask not_plain_;
};

}  // namespace stowage
