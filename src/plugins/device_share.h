#pragma once

#include "devices/card_reader.h"
#include "devices/change_follower.h"
#include "framework/registry.h"

namespace stowage {

// Fits GPU requests card by card: a share on one card, and whole requests on wholly free cards.
// NodeResourcesFit still counts nvidia.com/gpu, and where that count tells all, this plugin adds nothing to it.
class DeviceShare final : public Plugin, public Filter, public Reserver {
 public:
  static constexpr std::string_view kName = "DeviceShare";

  // The resources that it takes over from NodeResourcesFit.
  static std::vector<std::string> JudgedResources();

  explicit DeviceShare(const PluginContext& context);

  bool IsNodeLocal() const override { return true; }
  std::vector<std::string> TakeWarnings() override { return reader_.TakeWarnings(); }
  void Narrow(const PodClass& pod, Sieve& sieve) override;
  Spillover SpilloverOf(const PodClass& pod) override;
  std::string Shortfall(const PodClass& pod, NodeId node) override;
  void Reserve(const PodClass& pod, NodeId node, Grant& grant) override;

 private:
  void CatchUp();

  const Cluster& cluster_;
  CardReader reader_;
  ChangeFollower follower_;
  IdVector<NodeId, NodeCards> cards_;
  IdVector<NodeId, CardRoom> rooms_;
  NodeMask beyond_count_;  // The nodes that are not plain.
  NodeMask judged_;        // Kept for its memory.
};

}  // namespace stowage
