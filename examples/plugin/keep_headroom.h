#pragma once

#include <stowage/stowage.h>

// Only critical pods may use a node's last tenth of CPU.
class KeepHeadroom final : public stowage::v1::Plugin {
 public:
  std::optional<std::string> Filter(const stowage::v1::PodView& pod, const stowage::v1::NodeView& node) override {
    constexpr int kCritical = 10000;
    const int64_t left = node.Allocatable("cpu") - node.Requested("cpu") - pod.Request("cpu");
    if (pod.Priority() >= kCritical || left >= node.Allocatable("cpu") / 10) return std::nullopt;
    return "node(s) keep their last tenth of CPU for critical pods";
  }
};
