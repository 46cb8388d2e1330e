#include "live/scheduling/patch_sequence.h"

#include "kube/log.h"
#include "live/scheduling/requests.h"

namespace stowage {
namespace {

void UpdateInProtobuf(Writer& writer, const ObjectPatch& patch, const Writer::Done& done) {
  const Request read{.path = ObjectPath(*patch.kind, ObjectMeta::OfKey(patch.key)), .accept = kProtobufContent};
  writer.Send(RequestPriority::kUrgent, read, [&writer, patch, done](const Response& reply) {
    if (!reply.ok()) return done(reply);
    std::optional<std::string> edited = EditProtobufObject(reply.body, patch.if_invalid);
    if (!edited) return done({Response::kInvalid, "a patch is refused as invalid, and the server gives no protobuf"});
    writer.Send(RequestPriority::kUrgent, {"PUT", PatchRequest(patch).path, std::move(*edited), kProtobufContent},
                done);
  });
}

}  // namespace

void SendPatch(Writer& writer, const ObjectPatch& patch, Writer::Done done) {
  if (patch.if_invalid.empty()) return writer.Send(RequestPriority::kUrgent, PatchRequest(patch), std::move(done));
  writer.Send(
      RequestPriority::kUrgent, PatchRequest(patch), [&writer, patch, then = std::move(done)](const Response& reply) {
        reply.status == Response::kInvalid && !reply.StoppedByAdmission() ? UpdateInProtobuf(writer, patch, then)
                                                                          : then(reply);
      });
}

bool WasCarriedOut(const ObjectPatch& patch, const Response& reply) {
  return reply.ok() || (patch.verb == ObjectPatch::Verb::kDelete && reply.SaysObjectIsMissing());
}

void SendInOrder(Writer& writer, std::vector<ObjectPatch> patches, std::function<void()> on_failure) {
  if (patches.empty()) return;
  const ObjectPatch first = patches.front();
  SendPatch(writer, first, [&writer, all = std::move(patches), failed = std::move(on_failure)](const Response& reply) {
    if (WasCarriedOut(all[0], reply)) return SendInOrder(writer, {all.begin() + 1, all.end()}, failed);
    Log(reply.status == Response::kConflict ? Severity::kDetail : Severity::kWarning, "A write failed",
        {{"kind", all[0].kind->kind}, {"object", all[0].key}, {"error", reply.Describe()}});
    if (failed) failed();
  });
}

}  // namespace stowage
