#include "syntax/object_stream.h"

#include <algorithm>
#include <cctype>
#include <utility>

#include "base/text.h"
#include "syntax/json_stream.h"
#include "syntax/noise.h"
#include "syntax/text_source.h"
#include "syntax/yaml_stream.h"

namespace stowage {
namespace {

// The keys of kube-scheduler-simulator's export, whose objects name no kind.
constexpr std::pair<std::string_view, TypeName> kExportedLists[] = {
    {"namespaces", {"v1", "Namespace"}},
    {"nodes", {"v1", "Node"}},
    {"pods", {"v1", "Pod"}},
    {"pvs", {"v1", "PersistentVolume"}},
    {"pvcs", {"v1", "PersistentVolumeClaim"}},
    {"storageClasses", {"storage.k8s.io/v1", "StorageClass"}},
    {"priorityClasses", {"scheduling.k8s.io/v1", "PriorityClass"}}};

bool IsSimulatorExport(Field object) {
  bool has_list = false;
  for (const Field member : object.Peek()) {
    if (member.key() == "schedulerConfig") continue;
    if (std::ranges::none_of(kExportedLists, [&](const auto& each) { return each.first == member.key(); }))
      return false;
    if (member && !member.Is(Document::Type::kArray)) return false;
    for (const Field item : member.Peek()) {
      if (!item.Is(Document::Type::kObject) || !item["metadata"]) return false;
      has_list = true;
    }
  }
  return has_list;
}

// Gives the items of a typed list, which name no kind themselves, the kind of their list.
class ListFlattener final : public DocumentSink {
 public:
  ListFlattener(const ObjectHandler& handler, ObjectStreamOptions options)
      : handler_(handler), options_(std::move(options)) {}

  Result<> OnDocument(Field root) override {
    return IsSimulatorExport(root) ? DeliverExport(root) : Deliver(root, options_.implied);
  }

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
    if (list_kind_.empty() && options_.implied.kind.empty())
      list.Reject("this list has no kind, so the file may be cut off; a whole one has \"kind: List\"");
    if (!list["metadata"]["continue"].Text().empty()) {
      list.Reject("this is one page of a longer list; get all of it with kubectl get");
    }
    if (options_.on_list) options_.on_list(list["metadata"]);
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
    if (!list_kind_.ends_with(kList) || list_kind_ == kList) return options_.implied;
    return {list_version_, std::string_view(list_kind_).substr(0, list_kind_.size() - kList.size())};
  }

  Result<> DeliverExport(Field root) {
    for (const auto& [key, type] : kExportedLists) {
      for (const Field item : root[key].Items()) {
        const Document copy = item.Copy();
        STOWAGE_TRY(Deliver(Field(copy), type));
      }
    }
    if (const Field config = root["schedulerConfig"]; options_.warnings && !config.Peek().empty())
      options_.warnings->push_back(config.Where() + ": is not applied; save it as a file, and give that to --config");
    return root.Status();
  }

  Result<> Deliver(Field object, TypeName implied) {
    if (!object.Is(Document::Type::kObject)) {
      return Fail("{}: expected a Kubernetes object, as `kubectl get -o yaml` or `-o json` prints", object.Where());
    }
    const TypeName type{object["apiVersion"].Text(implied.api_version), object["kind"].Text(implied.kind)};
    STOWAGE_TRY(object.Status());
    // A list that names no kind and has null for its items.
    if (!options_.implied.kind.empty() && !object["kind"] && !object["metadata"]["name"]) return object.Status();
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
  ObjectStreamOptions options_;
  std::string list_version_;
  std::string list_kind_;
  std::vector<Document> waiting_;
};

bool IsTarArchive(std::string_view head) {
  constexpr size_t kMagicOffset = 257;
  return head.size() > kMagicOffset && head.substr(kMagicOffset).starts_with("ustar") && head.find('\0') < kMagicOffset;
}

// YAML may start with a bracket too, but then its first key has no quotes.
bool LooksLikeJson(std::string_view data) {
  if (data.starts_with('[')) data = Trim(data.substr(1));
  return data.starts_with('{') && Trim(data.substr(1)).starts_with('"');
}

}  // namespace

Result<> ReadObjects(std::unique_ptr<ByteSource> bytes, std::string_view origin, const ObjectHandler& handler,
                     ObjectStreamOptions options) {
  ListFlattener flattener(handler, std::move(options));
  return ReadStream(std::move(bytes), origin, flattener);
}

Result<> ReadStream(std::unique_ptr<ByteSource> bytes, std::string_view origin, DocumentSink& sink) {
  constexpr size_t kHeadBytes = size_t{64} * 1024;
  Result<std::unique_ptr<ByteSource>> text = OpenText(std::move(bytes));
  Result<std::string> head = text ? ReadUpTo(**text, kHeadBytes) : Fail(text.error());
  if (!head) return Fail("{}: {}", origin, head.error().message);
  if (IsTarArchive(*head)) return Fail("{}: is a tar archive; unpack it, and name the folder", origin);

  const Result<std::string_view> data = FindStartOfData(*head);
  if (!data) return Fail("{}: {}", origin, data.error().message);
  const bool is_json = LooksLikeJson(*data);
  std::unique_ptr<ByteSource> whole = Prepend(std::move(*head), std::move(*text));
  return is_json ? ReadJsonStream(std::move(whole), origin, sink) : ReadYamlStream(*whole, origin, sink);
}

}  // namespace stowage
