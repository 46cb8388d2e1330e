#include "formats/object_stream.h"

#include <algorithm>
#include <cctype>

#include "base/text.h"
#include "formats/json_stream.h"
#include "formats/text_source.h"
#include "formats/yaml_stream.h"

namespace stowage {
namespace {

// Gives the items of a typed list, which name no kind themselves, the kind of their list.
class ListFlattener final : public DocumentSink {
 public:
  explicit ListFlattener(const ObjectHandler& handler) : handler_(handler) {}

  Result<> OnDocument(Field root) override { return Deliver(root, {}); }

  Result<> OnListStart(Field list) override {
    NoteListType(list);
    return list.Status();
  }

  Result<> OnListItem(Field item) override {
    if (list_kind_.empty() && (!waiting_.empty() || (item.Is(Document::Type::kObject) && !item["kind"]))) {
      waiting_.push_back(item.Copy());  // Sorted keys put the list's kind after its items.
      return {};
    }
    return Deliver(item, ItemType());
  }

  Result<> OnListEnd(Field list) override {
    NoteListType(list);
    if (list_kind_.empty())
      list.Reject("this list has no kind, so the file may be cut off; a whole one has \"kind: List\"");
    if (!list["metadata"]["continue"].Text().empty()) {
      list.Reject("this is one page of a longer list; get all of it with kubectl get");
    }
    STOWAGE_TRY(list.Status());
    for (const Document& item : std::exchange(waiting_, {})) STOWAGE_TRY(Deliver(Field(item), ItemType()));
    return {};
  }

 private:
  static constexpr std::string_view kList = "List";

  void NoteListType(Field list) {
    list_version_ = list["apiVersion"].Text();
    list_kind_ = list["kind"].Text();
  }

  TypeName ItemType() const {
    if (!list_kind_.ends_with(kList) || list_kind_ == kList) return {};
    return {list_version_, std::string_view(list_kind_).substr(0, list_kind_.size() - kList.size())};
  }

  Result<> Deliver(Field object, TypeName implied) {
    if (!object.Is(Document::Type::kObject)) {
      return Fail("{}: expected a Kubernetes object, as `kubectl get -o yaml` or `-o json` prints", object.Where());
    }
    const TypeName type{object["apiVersion"].Text(implied.api_version), object["kind"].Text(implied.kind)};
    STOWAGE_TRY(object.Status());
    if (!type.kind.ends_with(kList)) return handler_(object, type);
    // An empty list, or one within a list.
    const std::string_view item_kind = type.kind.substr(0, type.kind.size() - kList.size());
    for (const Field item : object["items"].Items()) {
      const Document copy = item.Copy();
      STOWAGE_TRY(Deliver(Field(copy), {type.api_version, item_kind}));
    }
    return object.Status();
  }

  const ObjectHandler& handler_;
  std::string list_version_;
  std::string list_kind_;
  std::vector<Document> waiting_;
};

// What kubectl and helm write to stderr, which `2>&1` puts above the data.
bool IsKubectlNotice(std::string_view line) {
  const bool is_log_line = line.size() > 6 && Contains(std::string_view("IWE"), line[0]) && line[5] == ' ' &&
                           std::ranges::all_of(line.substr(1, 4), [](unsigned char c) { return std::isdigit(c); });
  return is_log_line || line.starts_with("Warning: ") || line.starts_with("WARNING: ") ||
         line.starts_with("warning: ") || line.starts_with("No resources found") || line.starts_with("Pulled: ") ||
         line.starts_with("Digest: ");
}

// Blanks the notices at the top of `head`, keeping line numbers, and returns the text where the data starts.
std::string_view BlankNotices(std::string& head) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  if (head.starts_with(kByteOrderMark)) head.erase(0, kByteOrderMark.size());
  size_t start = 0;
  for (size_t end = 0; (end = head.find('\n', start)) != std::string::npos; start = end + 1) {
    const std::string_view line = Trim(std::string_view(head).substr(start, end - start));
    if (IsKubectlNotice(line)) {
      head.replace(start, end - start, end - start, ' ');
    } else if (!line.empty() && !line.starts_with('#')) {
      break;
    }
  }
  return Trim(std::string_view(head).substr(start));
}

// What pasting and redirecting put at the top of a file, and the parsers would not name.
std::string_view ProblemAtStart(std::string_view data) {
  if (data.starts_with("Error from server") || data.starts_with("error: "))
    return "an error from kubectl, so it is not the whole cluster";
  if (data.starts_with("```")) return "a Markdown code fence; remove the fence lines";
  if (data.starts_with("//")) return "a // comment; remove it, or begin it with #";
  if (data.substr(0, data.find('\n')).find(":\xc2\xa0") != std::string_view::npos) {
    return "a no-break space after a colon; replace those with plain spaces";
  }
  return {};
}

// YAML may start with a bracket too, but then its first key has no quotes.
bool LooksLikeJson(std::string_view data) {
  if (data.starts_with('[')) data = Trim(data.substr(1));
  return data.starts_with('{') && Trim(data.substr(1)).starts_with('"');
}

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

Result<> ReadObjects(std::unique_ptr<ByteSource> bytes, std::string_view origin, const ObjectHandler& handler) {
  constexpr size_t kHeadBytes = size_t{64} * 1024;
  Result<std::unique_ptr<ByteSource>> text = OpenText(std::move(bytes));
  Result<std::string> head = text ? ReadUpTo(**text, kHeadBytes) : Fail(text.error());
  if (!head) return Fail("{}: {}", origin, head.error().message);

  const std::string_view data = BlankNotices(*head);
  if (const std::string_view problem = ProblemAtStart(data); !problem.empty()) {
    return Fail("{}: starts with {}: {}", origin, problem, data.substr(0, std::min<size_t>(data.find('\n'), 200)));
  }
  const auto read = LooksLikeJson(data) ? ReadJsonStream : ReadYamlStream;
  ListFlattener flattener(handler);
  return read(*Prepend(std::move(*head), std::move(*text)), origin, flattener);
}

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
