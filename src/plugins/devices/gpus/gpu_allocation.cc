#include "plugins/devices/gpus/gpu_allocation.h"

#include "base/text.h"
#include "syntax/json_writer.h"

namespace stowage {

void GpuAllocation::WriteJson(const ObjectMeta& /*pod*/, JsonWriter& json) const { json.ArrayMember("gpus", gpus); }

std::string GpuAllocation::Describe() const { return "GPU " + Join(gpus, ","); }

}  // namespace stowage
