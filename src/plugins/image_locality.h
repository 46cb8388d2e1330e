#pragma once

#include "cluster/memo.h"
#include "framework/bands.h"
#include "framework/registry.h"

namespace stowage {

// Prefers nodes that have the pod's images. An image counts for less the fewer nodes have it, so that pods do not pile
// up on those few.
class ImageLocality final : public Plugin, public Scorer {
 public:
  static constexpr std::string_view kName = "ImageLocality";

  explicit ImageLocality(const PluginContext& context);

  void Score(const PodClass& pod, const NodeMask& nodes, ScoreSheet& sheet) override;

 private:
  struct Cached {
    const NodeMask* nodes;
    int64_t bytes;
  };

  std::vector<Cached> FindImages(const PodSpec& spec) const;

  const NodeTable& nodes_;
  Memo<Shared<PodSpec>, std::vector<Cached>> images_;
  Bands bands_;
};

}  // namespace stowage
