#include "kube/snapshot.h"

#include "decode/template_digest.h"
#include "kube/list.h"
#include "kube/server_version.h"
#include "kube/spool.h"
#include "syntax/json_writer.h"
#include "syntax/yaml_writer.h"

namespace stowage {
namespace {

// Each piece is some items in JSON, with commas between them. The kind comes last, so that YAML that is cut off has
// none, and is refused.
Result<> WriteList(Spool& pieces, std::optional<KubernetesVersion> version, SnapshotSyntax syntax,
                   const std::function<void(std::string_view)>& write) {
  const bool is_json = syntax == SnapshotSyntax::kJson;
  bool is_first = true;
  write(is_json ? R"({"apiVersion":"v1","items":[)" : "apiVersion: v1\nitems:");
  STOWAGE_TRY(pieces.ForEach([&](std::string_view piece) -> Result<> {
    if (!std::exchange(is_first, false) && is_json) write(",");
    if (is_json) {
      write(piece);
      return {};
    }
    STOWAGE_ASSIGN(const std::string yaml, JsonToYaml(fmt::format(R"({{"items":[{}],"kind":"List"}})", piece)));
    const size_t start = yaml.find('\n');
    write(std::string_view(yaml).substr(start, yaml.rfind("\nkind:") - start));
    return {};
  }));
  if (is_first && !is_json) write(" []");
  if (is_json) write("]");
  if (version) {
    const std::string entry = fmt::format(R"("{}": "v{}")", kVersionAnnotation, version->ToString());
    write(is_json ? R"(,"metadata":{"annotations":{)" + entry + "}}" : "\nmetadata:\n  annotations:\n    " + entry);
  }
  write(is_json ? ",\"kind\":\"List\"}\n" : "\nkind: List\n");
  return {};
}

}  // namespace

Result<std::vector<std::string>> WriteSnapshot(ApiServer& server, const Schema& schema, SnapshotSyntax syntax,
                                               const std::function<void(std::string_view)>& write) {
  constexpr size_t kPieceBytes = 1 << 20;
  ObjectDecoder decoder = ObjectDecoder::ForServer(schema);
  ObjectDecoder again = ObjectDecoder::ForServer(schema);  // Its warnings would be repeats.
  Spool pieces;
  std::string piece;
  const auto add = [&](Field object, const KindInfo& kind) -> Result<> {
    STOWAGE_ASSIGN(const Object decoded, decoder.Decode(object, kind));
    const std::optional<Document> annotated = WithDigestAnnotations(object, decoded);
    if (annotated) STOWAGE_TRY(again.Decode(object = Field(*annotated), kind));
    JsonWriter json;
    json.BeginObject().Member("apiVersion", kind.api_version).Member("kind", kind.kind);
    for (const Field member : object.Peek()) {
      if (member.WasRead() && member.key() != "apiVersion" && member.key() != "kind")
        json.Key(member.key()).ReadPartsOf(member);
    }
    piece.append(piece.empty() ? "" : ",").append(json.EndObject().Take());
    if (piece.size() >= kPieceBytes) pieces.Add(std::exchange(piece, {}));
    return {};
  };
  const auto forget_all = [&] {
    pieces = {};
    piece.clear();
  };
  STOWAGE_ASSIGN(std::vector<std::string> warnings, ListCluster(server, schema, add, forget_all));
  if (!piece.empty()) pieces.Add(std::move(piece));
  STOWAGE_TRY(WriteList(pieces, AskVersion(server), syntax, write));
  for (std::string& warning : decoder.TakeWarnings()) warnings.push_back(std::move(warning));
  return warnings;
}

}  // namespace stowage
