#include "plugins/node/image_locality.h"

#include <algorithm>

namespace stowage {
namespace {

constexpr int64_t kTooSmallToMatter = int64_t{23} << 20;
constexpr int64_t kFullScorePerContainer = int64_t{1000} << 20;

std::string WithTag(const std::string& image) {
  const size_t last = image.find_last_of(":/");
  return last != std::string::npos && image[last] == ':' ? image : image + ":latest";
}

}  // namespace

ImageLocality::ImageLocality(const PluginContext& context)
    : nodes_(context.cluster.nodes()),
      features_(context.cluster.features()),
      images_(context.cluster),
      normalizer_(context.cluster.fast_paths()) {}

std::vector<ImageLocality::Cached> ImageLocality::FindImages(const PodSpec& spec) const {
  constexpr double kLargestImage = 0x1p44;  // Keeps sums exact, whatever a node reports.
  std::vector<Cached> found;
  const auto find = [&](const std::string& name) {
    const NodeTable::Image* image = FindOrNull(nodes_.images(), WithTag(name));
    if (!image) return;
    const double spread = static_cast<double>(image->node_count) / static_cast<double>(nodes_.size());
    const double bytes = std::clamp(static_cast<double>(image->bytes), 0.0, kLargestImage);
    found.push_back({&image->nodes, static_cast<int64_t>(bytes * spread)});
  };
  for (const auto* containers : {&spec.init_containers, &spec.containers}) {
    for (const Container& container : *containers) find(container.image);
  }
  if (features_.scores_image_volumes) std::ranges::for_each(spec.volume_images, find);
  return found;
}

void ImageLocality::Score(const PodClass& pod, const NodeMask& nodes, NodeScores& scores) {
  if (nodes_.images().empty()) return;
  const std::vector<Cached>& images =
      images_.Get(pod.spec, nodes_.image_epoch(), [&] { return FindImages(*pod.spec); });
  if (images.empty()) return;
  normalizer_.Reset(nodes);
  for (const Cached& image : images) normalizer_.Add(*image.nodes, static_cast<double>(image.bytes));
  const PodSpec& spec = *pod.spec;
  const int64_t volumes = features_.image_volumes_raise_full_score ? std::ssize(spec.volume_images) : 0;
  const int64_t full =
      kFullScorePerContainer * (std::ssize(spec.init_containers) + std::ssize(spec.containers) + volumes);
  normalizer_.Award(scores, {.zero = kTooSmallToMatter, .full = full});
}

}  // namespace stowage
