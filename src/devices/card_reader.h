#pragma once

#include <vector>

#include "base/fault_log.h"
#include "cluster/memo.h"
#include "devices/card_annotation.h"
#include "devices/cards.h"

namespace stowage {

struct NodeCards {
  std::vector<Card> cards;  // In order of index.
  // Whether the node's count of nvidia.com/gpu tells all: it has no Device, and its pods ask for nothing else.
  bool plain = true;
  bool knows_koordinator = false;  // It has a Device, or lists koordinator.sh/gpu.
  bool guessed = false;            // Some pod's cards are not on record.
  size_t pods = 0;
};

// Works out a node's cards and their use from its Device or its allocatable GPUs, and from its pods. It keeps no
// ledger, so a restart or an undone Trial loses nothing.
//
// A pod whose cards are not on record is taken to be on the last ones with room for it.
class CardReader {
 public:
  explicit CardReader(const Cluster& cluster) : cluster_(cluster), annotations_(cluster) {}

  // `one_change` says that `into` was true until the node's last change. If that placed a pod, only it is read.
  void Read(NodeId node, NodeCards& into, bool one_change = false);
  std::vector<std::string> TakeWarnings() { return faults_.Take(); }

 private:
  void ListCards(NodeId node, NodeCards& into);
  bool ChargeRecorded(PodId pod, NodeCards& into);
  bool ChargeAnnotated(PodId pod, std::vector<Card>& cards);

  const Cluster& cluster_;
  Memo<uint64_t, Result<std::vector<CardShare>>> annotations_;  // By class.
  FaultLog faults_;
  std::vector<GpuRequest> unrecorded_;  // Kept for its memory.
};

// A node's cards and how much of each is in use. Empty for a node without GPUs.
std::vector<Card> CardsOf(const Cluster& cluster, NodeId node);

// Puts `cards` in the grant, in place of any that it had, with the annotation where Koordinator is in use.
void GrantCards(const Cluster& cluster, const PodClass& pod, NodeId node, const NodeCards& host,
                std::vector<int32_t> cards, Grant& grant);

}  // namespace stowage
