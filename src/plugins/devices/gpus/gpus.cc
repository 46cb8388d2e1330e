#include "plugins/devices/gpus/gpus.h"

#include <fmt/core.h>

#include "base/text.h"
#include "plugins/devices/gpus/links.h"

namespace stowage {
namespace {

std::vector<int32_t> ChooseFullestGpu(std::span<const Gpu> gpus, int32_t share) {
  const Gpu* best = nullptr;
  for (const Gpu& gpu : gpus) {
    if (gpu.Free() >= share && (!best || gpu.Free() < best->Free())) best = &gpu;
  }
  return best ? std::vector{best->index} : std::vector<int32_t>();
}

std::vector<int32_t> ChooseFreeGpus(std::span<const Gpu> gpus, size_t count) {
  std::vector<int32_t> free;
  free.reserve(gpus.size());
  bool linked_alike = true;
  for (const Gpu& gpu : gpus) {
    if (gpu.Free() == kWholeGpu) free.push_back(gpu.index);
    linked_alike = linked_alike && gpu.links == gpus[0].links;
  }
  if (free.size() < count) return {};
  if (!linked_alike) {
    std::vector<LinkPath> paths;
    for (const Gpu& gpu : gpus) {
      if (gpu.Free() == kWholeGpu) paths.emplace_back(gpu.links);
    }
    std::ranges::transform(PickClosest(paths, count), free.begin(), [&](size_t position) { return free[position]; });
  }
  free.resize(count);
  return free;
}

}  // namespace

GpuRoom GpuRoom::Of(std::span<const Gpu> gpus) {
  GpuRoom room;
  for (const Gpu& gpu : gpus) {
    room.healthy_gpus += gpu.healthy ? 1 : 0;
    room.free_gpus += gpu.Free() == kWholeGpu ? 1 : 0;
    room.largest_share = std::max(room.largest_share, gpu.Free());
    room.total_percent += gpu.Free();
  }
  return room;
}

std::string GpuRoom::ExplainRejection(GpuRequest request) const {
  if (healthy_gpus == 0) return "has no healthy GPU";
  if (healthy_gpus < request.Gpus()) {
    return fmt::format("has only {} (asks {})", Counted(healthy_gpus, "healthy GPU"), request.Gpus());
  }
  if (total_percent < request.percent) {
    return fmt::format("{} GPU short (asks {}, {} of {} free)", FormatGpus(request.percent - total_percent),
                       FormatGpus(request.percent), FormatGpus(total_percent), healthy_gpus);
  }
  const std::string free =
      fmt::format("{} {} free here", FormatGpus(total_percent), total_percent == kWholeGpu ? "GPU is" : "GPUs are");
  if (request.IsShare()) return fmt::format("{}, but no card has {}%", free, request.percent);
  if (free_gpus == 0) return fmt::format("{}, but no card is wholly free", free);
  return fmt::format("{}, but only {} wholly free (asks {})", free,
                     Counted(free_gpus, "card") + (free_gpus == 1 ? " is" : " are"), request.Gpus());
}

std::vector<int32_t> ChooseGpus(std::span<const Gpu> gpus, GpuRequest request) {
  return request.IsShare() ? ChooseFullestGpu(gpus, request.PerGpu()) : ChooseFreeGpus(gpus, request.Gpus());
}

}  // namespace stowage
