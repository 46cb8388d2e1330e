#pragma once

#include "cluster/caches.h"
#include "framework/registry.h"
#include "framework/score_normalizer.h"

namespace stowage {

// Prefers nodes that have the pod's images. An image counts for less the fewer nodes have it, so that pods do not pile
// up on those few.
class ImageLocality final : public Plugin, public ScorePlugin {
 public:
  static constexpr std::string_view kName = "ImageLocality";

  explicit ImageLocality(const PluginContext& context);

  void Score(const PodClass& pod, const NodeMask& nodes, NodeScores& scores) override;

 private:
  struct Cached {
    const NodeMask* nodes;
    int64_t bytes;
  };

  std::vector<Cached> FindImages(const PodSpec& spec) const;

  const NodeTable& nodes_;
  const Features& features_;
  KeyedCache<Shared<PodSpec>, std::vector<Cached>> images_;
  ScoreNormalizer normalizer_;
};

}  // namespace stowage
