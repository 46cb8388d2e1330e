#include "kube/snapshot.h"

#include "decode/template_digest.h"
#include "kube/list.h"

namespace stowage {

Result<std::vector<std::string>> WriteSnapshot(ApiServer& server, const Schema& schema, JsonWriter& json) {
  ObjectDecoder decoder(schema);
  json.BeginObject().Member("apiVersion", "v1").BeginArray("items");
  Result<std::vector<std::string>> warnings =
      ListCluster(server, schema, [&](Field object, const KindInfo& kind) -> Result<> {
        STOWAGE_ASSIGN(const Object decoded, decoder.Decode(object, kind));
        const std::optional<Document> annotated = WithDigestAnnotations(object, decoded);
        if (annotated) STOWAGE_TRY(decoder.Decode(object = Field(*annotated), kind));
        json.BeginObject().Member("apiVersion", kind.api_version).Member("kind", kind.kind);
        for (const Field member : object.Peek()) {
          if (member.WasRead() && member.key() != "apiVersion" && member.key() != "kind")
            json.Key(member.key()).ReadPartsOf(member);
        }
        json.EndObject();
        return {};
      });
  json.EndArray().Member("kind", "List").EndObject();  // Last, so that YAML that is cut off has none, and is refused.
  return warnings;
}

}  // namespace stowage
