#pragma once

#include "cluster/trial.h"
#include "framework/profile.h"

namespace stowage {

// The nominated pods that one pod must leave room for: those of its priority or higher. As in kube-scheduler, a node
// must do both without its own nominees, which may never come, and with them.
//
// Most nominees matter only by their requests, which are kept summed. The others are placed, one node at a time, and
// the filters run again.
class Nominees {
 public:
  // It is good until a nomination changes.
  Nominees(Cluster& cluster, const Profiles& profiles, Framework& framework, PodId pod);

  // Takes the nodes that pass the filters without nominees, and keeps those that pass with them too.
  void Filter(NodeMask& nodes);
  // The same, with the reasons.
  void Filter(Diagnosis& diagnosis);

  // Whether the node's nominees must be placed to judge it. If not, RequestedOn tells all.
  bool MustBePlacedOn(NodeId node) const { return room_ && to_place_.Has(node); }
  __int128_t RequestedOn(NodeId node, ResourceId resource) const { return room_ ? room_->On(node, resource) : 0; }
  void PlaceOn(Trial& trial, NodeId node) const;

 private:
  Cluster& cluster_;
  const Profiles& profiles_;
  Framework& framework_;
  PodId id_;
  const PodClass& pod_;
  NominatedPods::HeldRoom* room_ = nullptr;  // Null where no nominee concerns the pod.
  NodeMask to_place_;
  NodeMask to_sum_;
};

// Places any pod on any node. Volumes, GPUs and cores are set aside only if the pod has a profile, and fits.
void PlaceRegardless(Trial& trial, const Profiles& profiles, PodId pod, NodeId node);

}  // namespace stowage
