#pragma once

#include "cluster/cluster.h"
#include "framework/diagnosis.h"
#include "kube/watcher.h"

namespace stowage {

// What may happen in a cluster that could let a pod fit. They combine as bits.
struct Wakers {
  static constexpr unsigned kNodeChanged = 1;
  static constexpr unsigned kRoomFreed = 2;
  static constexpr unsigned kPodPlaced = 4;
  static constexpr unsigned kStorageChanged = 8;
};

// Which of them could help a pod that failed in this way.
unsigned WakersFor(const PodClass& pod, const Diagnosis& diagnosis, const Cluster& cluster);

// Which of them a change to anything but a pod is. The cluster must still hold the old object.
unsigned WakersOf(const Change& change, const Cluster& cluster);

}  // namespace stowage
