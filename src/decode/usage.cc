#include "decode/common.h"
#include "decode/kinds.h"
#include "syntax/limits.h"

namespace stowage {

Object DecodeNodeMetrics(Field object, ObjectMeta meta, const Schema& /*schema*/) {
  return NodeMetrics{std::move(meta), DecodeQuantities(object["usage"]), object["timestamp"].AsTime()};
}

Object DecodePodMetrics(Field object, ObjectMeta meta, const Schema& /*schema*/) {
  PodMetrics metrics{.meta = std::move(meta), .sampled = object["timestamp"].AsTime()};
  for (const Field container : object["containers"].Items()) {
    metrics.usage.Add(DecodeQuantities(container["usage"]));
    if (metrics.usage.size() <= limits::kResources) continue;
    container.Reject("brings the pod's resources to over {}, which is the limit", limits::kResources);
    break;
  }
  return metrics;
}

Object DecodeKoordNodeMetric(Field object, ObjectMeta meta, const Schema& /*schema*/) {
  const Field status = object["status"];
  const auto decode_pod = [](Field pod) {
    return KoordNodeMetric::PodUsage{ObjectKey(pod["namespace"].Text("default"), pod["name"].Text()),
                                     DecodeQuantities(pod["podUsage"]["resources"])};
  };
  return KoordNodeMetric{.meta = std::move(meta),
                         .updated = status["updateTime"].AsTime(),
                         .node_usage = DecodeQuantities(status["nodeMetric"]["nodeUsage"]["resources"]),
                         .system_usage = DecodeQuantities(status["nodeMetric"]["systemUsage"]["resources"]),
                         .pods = DecodeEach(status["podsMetric"], decode_pod)};
}

}  // namespace stowage
