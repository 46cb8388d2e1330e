#include "plugins/devices/gpus/gpus.h"

#include <fmt/core.h>

#include "base/text.h"
#include "plugins/devices/gpus/links.h"

namespace stowage {
namespace {

std::vector<int32_t> ChooseFullestGpus(std::span<const Gpu> gpus, GpuAmounts each, int64_t count) {
  std::vector<int32_t> chosen;
  while (std::ssize(chosen) < count) {
    const Gpu* best = nullptr;
    for (const Gpu& gpu : gpus) {
      if ((!best || gpu.Free() < best->Free()) && gpu.HasRoomFor(each) && !Contains(chosen, gpu.index)) best = &gpu;
    }
    if (!best) return {};
    chosen.push_back(best->index);
  }
  std::ranges::sort(chosen);
  return chosen;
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

GpuAmounts Gpu::Completed(GpuAmounts asked) const {
  if (memory == 0) return asked;
  if (asked.bytes == 0) {
    asked.bytes = static_cast<int64_t>(__int128_t{memory} * asked.ratio / kWholeGpu);
  } else if (asked.ratio == 0) {
    asked.ratio = static_cast<int32_t>(__int128_t{std::min(asked.bytes, memory)} * kWholeGpu / memory);
  }
  return asked;
}

bool Gpu::HasRoomFor(GpuAmounts asked) const {
  if (asked.ratio == kWholeGpu && used > 0) return false;
  asked = Completed(asked);
  return healthy && asked.core <= kWholeGpu - taken.core && asked.ratio <= kWholeGpu - taken.ratio &&
         asked.bytes <= memory - taken.bytes;
}

void Gpu::Take(GpuAmounts asked) {
  if (memory == 0 && asked.ratio == 0) asked.ratio = kWholeGpu;  // Any number of bytes may be all that it has.
  asked = Completed(asked);
  taken.core += asked.core;
  taken.ratio += asked.ratio;
  used = std::max(taken.core, taken.ratio);
  if (memory == 0) return;
  taken.bytes += std::min(asked.bytes, memory - taken.bytes);
  used = std::max(used, static_cast<int32_t>((__int128_t{taken.bytes} * kWholeGpu + memory - 1) / memory));
}

int64_t CountWithRoom(std::span<const Gpu> gpus, GpuAmounts each) {
  return std::ranges::count_if(gpus, [&](const Gpu& gpu) { return gpu.HasRoomFor(each); });
}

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
  const GpuAmounts each = request.Each();
  return each.ratio == kWholeGpu ? ChooseFreeGpus(gpus, request.Gpus()) : ChooseFullestGpus(gpus, each, request.Gpus());
}

}  // namespace stowage
