#include "live/scheduling/patch_sequence.h"

#include "kube/log.h"
#include "live/scheduling/requests.h"

namespace stowage {

bool WasCarriedOut(const ObjectPatch& patch, const Response& reply) {
  return reply.ok() || (patch.verb == ObjectPatch::Verb::kDelete && reply.SaysObjectIsMissing());
}

void SendInOrder(Writer& writer, std::vector<ObjectPatch> patches, std::function<void()> on_failure) {
  if (patches.empty()) return;
  Request request = PatchRequest(patches.front());
  writer.Send(RequestPriority::kUrgent, std::move(request),
              [&writer, all = std::move(patches), failed = std::move(on_failure)](const Response& reply) {
                if (WasCarriedOut(all[0], reply)) return SendInOrder(writer, {all.begin() + 1, all.end()}, failed);
                Log(reply.status == Response::kConflict ? Severity::kDetail : Severity::kWarning, "A write failed",
                    {{"kind", all[0].kind->kind}, {"object", all[0].key}, {"error", reply.Describe()}});
                if (failed) failed();
              });
}

}  // namespace stowage
