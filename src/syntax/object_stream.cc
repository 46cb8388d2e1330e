#include "syntax/object_stream.h"

#include <algorithm>
#include <cctype>

#include "base/text.h"
#include "syntax/json_stream.h"
#include "syntax/noise.h"
#include "syntax/text_source.h"
#include "syntax/yaml_stream.h"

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

// YAML may start with a bracket too, but then its first key has no quotes.
bool LooksLikeJson(std::string_view data) {
  if (data.starts_with('[')) data = Trim(data.substr(1));
  return data.starts_with('{') && Trim(data.substr(1)).starts_with('"');
}

}  // namespace

Result<> ReadObjects(std::unique_ptr<ByteSource> bytes, std::string_view origin, const ObjectHandler& handler) {
  constexpr size_t kHeadBytes = size_t{64} * 1024;
  Result<std::unique_ptr<ByteSource>> text = OpenText(std::move(bytes));
  Result<std::string> head = text ? ReadUpTo(**text, kHeadBytes) : Fail(text.error());
  if (!head) return Fail("{}: {}", origin, head.error().message);

  const Result<std::string_view> data = FindStartOfData(*head);
  if (!data) return Fail("{}: {}", origin, data.error().message);
  const bool is_json = LooksLikeJson(*data);
  std::unique_ptr<ByteSource> whole = Prepend(std::move(*head), std::move(*text));
  ListFlattener flattener(handler);
  return is_json ? ReadJsonStream(std::move(whole), origin, flattener) : ReadYamlStream(*whole, origin, flattener);
}

}  // namespace stowage
