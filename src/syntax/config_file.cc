#include "syntax/config_file.h"

#include "syntax/object_stream.h"

namespace stowage {
namespace {

Result<> CollectConfigs(Field root, std::string_view kind, std::vector<Document>& found) {
  if (root["kind"].Text() == kind) found.push_back(root.Copy());
  if (root["kind"].Text() != "ConfigMap") return {};
  for (const Field entry : root["data"].Members()) {
    if (entry.Text().find(kind) == std::string_view::npos) continue;
    const std::string origin = fmt::format("{} (data.{})", root.document().origin(), entry.key());
    STOWAGE_ASSIGN(std::vector<Document> inner, ReadDocuments(OpenMemory(entry.Text()), origin));
    for (Document& document : inner) {
      if (Field(document)["kind"].Text() == kind) found.push_back(std::move(document));
    }
  }
  return root.Status();
}

}  // namespace

Result<std::vector<Document>> ReadDocuments(std::unique_ptr<ByteSource> bytes, std::string_view origin) {
  std::vector<Document> documents;
  STOWAGE_TRY(ReadObjects(std::move(bytes), origin, [&](Field object, TypeName) {
    documents.push_back(object.Copy());
    return Result<>();
  }));
  return documents;
}

Result<std::vector<Document>> ReadDocuments(const std::string& path) {
  STOWAGE_ASSIGN(std::unique_ptr<ByteSource> file, OpenFile(path));
  return ReadDocuments(std::move(file), path);
}

Result<Document> ReadConfigDocument(std::unique_ptr<ByteSource> bytes, std::string_view origin, std::string_view kind) {
  STOWAGE_ASSIGN(const std::vector<Document> documents, ReadDocuments(std::move(bytes), origin));
  std::vector<Document> found;
  for (const Document& document : documents) STOWAGE_TRY(CollectConfigs(Field(document), kind, found));
  if (found.size() > 1) return Fail("{}: holds {} objects of kind {}; keep one", origin, found.size(), kind);
  if (found.size() == 1) return std::move(found[0]);
  const std::string_view other = documents.empty() ? "" : Field(documents[0])["kind"].Text();
  return Fail("{}: expected \"kind: {}\", found {}", origin, kind, other.empty() ? "no kind" : other);
}

}  // namespace stowage
