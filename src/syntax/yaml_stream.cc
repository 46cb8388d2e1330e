#include "syntax/yaml_stream.h"

#include "syntax/limits.h"
#include "syntax/noise.h"
#include "syntax/yaml_events.h"

namespace stowage {
namespace {

class YamlTreeBuilder {
 public:
  YamlTreeBuilder(ByteSource& text, std::string_view origin, DocumentSink& sink, size_t first_line)
      : events_(text, origin, first_line), origin_(origin), sink_(sink) {}

  Result<> ReadAll() {
    while (true) {
      STOWAGE_TRY(Advance());
      if (event_->kind == Kind::kStreamEnd) return {};
      if (event_->kind == Kind::kSequenceStart) {
        STOWAGE_TRY(ReadItems(&DocumentSink::OnDocument));
        continue;
      }
      root_is_list_ = false;
      STOWAGE_TRY(BuildDocument(root_));
      const Field root(root_);
      if (root) STOWAGE_TRY(root_is_list_ ? sink_.OnListEnd(root) : sink_.OnDocument(root));
    }
  }

 private:
  using Kind = YamlEvent::Kind;
  using Ref = Document::Ref;
  using Type = Document::Type;

  Result<> Advance() {
    STOWAGE_ASSIGN(event_, events_.Next());
    return {};
  }

  Result<> BuildDocument(Document& document) {
    events_.StartObject();
    document.Reset(origin_, event_->line);
    return BuildValue(document, Document::kNone, {}, event_->line);
  }

  Result<> ReadItems(Result<> (DocumentSink::*handler)(Field)) {
    while (true) {
      STOWAGE_TRY(Advance());
      if (event_->kind == Kind::kEnd) return {};
      STOWAGE_TRY(BuildDocument(item_));
      if (Field(item_)) STOWAGE_TRY((sink_.*handler)(Field(item_)));
    }
  }

  // Builds the value that starts at the current event.
  Result<> BuildValue(Document& document, Ref parent, std::string_view key, uint32_t line) {
    if (document.size() > limits::kObjectValues) {
      return Fail("{}:{}: one object holds over {} values, which is the limit", origin_, line, limits::kObjectValues);
    }
    if (event_->kind == Kind::kMappingStart)
      return BuildMembers(document, document.Add(parent, Type::kObject, key, {}, line));
    if (event_->kind == Kind::kScalar) {
      const std::string& text = event_->text;
      const bool null =
          event_->plain && (text.empty() || text == "~" || text == "null" || text == "Null" || text == "NULL");
      const Type type = null ? Type::kNull : event_->plain ? Type::kPlain : Type::kString;
      document.Add(parent, type, key, null ? "" : document.Own(text), line);
      return {};
    }
    const Ref array = document.Add(parent, Type::kArray, key, {}, line);
    if (&document == &root_ && parent == 0 && key == "items") {
      root_is_list_ = true;
      STOWAGE_TRY(sink_.OnListStart(Field(root_)));
      return ReadItems(&DocumentSink::OnListItem);
    }
    while (true) {
      STOWAGE_TRY(Advance());
      if (event_->kind == Kind::kEnd) return {};
      STOWAGE_TRY(BuildValue(document, array, {}, event_->line));
    }
  }

  Result<> BuildMembers(Document& document, Ref object) {
    std::vector<Ref> merges;
    while (true) {
      STOWAGE_TRY(Advance());
      if (event_->kind == Kind::kEnd) break;
      if (event_->kind != Kind::kScalar) {
        return Fail("{}:{}: a key must be text; if this is a template, render it first", origin_, event_->line);
      }
      const std::string_view key = document.Own(event_->text);
      const uint32_t line = event_->line;
      const bool is_merge = event_->plain && key == "<<";
      STOWAGE_TRY(Advance());
      STOWAGE_TRY(BuildValue(document, object, key, line));
      if (is_merge) merges.push_back(document[object].last_child);
    }
    return merges.empty() ? Result<>() : Merge(document, object, merges);
  }

  // An object's own keys win over merged ones, and an earlier source wins over a later one.
  Result<> Merge(Document& document, Ref object, const std::vector<Ref>& merges) const {
    std::vector<Ref> sources;
    for (const Ref merge : merges) {
      document.Detach(merge);
      if (document[merge].type != Type::kArray) {
        sources.push_back(merge);
        continue;
      }
      for (Ref each = document[merge].first_child; each != Document::kNone; each = document[each].next) {
        sources.push_back(each);
      }
    }
    FlatSet<std::string_view> keys;
    for (Ref own = document[object].first_child; own != Document::kNone; own = document[own].next) {
      keys.insert(document[own].key);
    }
    for (const Ref source : sources) {
      if (document[source].type != Type::kObject) {
        return Fail("{}:{}: \"<<\" takes an object or a list of objects", origin_, document[source].line);
      }
      for (Ref member = document[source].first_child; member != Document::kNone; member = document[member].next) {
        if (keys.insert(document[member].key).second) document.AddCopy(object, document[member].key, document, member);
      }
    }
    if (document.size() > limits::kObjectValues) {
      return Fail("{}:{}: merge keys expand to over {} values, which is the limit", origin_, document[object].line,
                  limits::kObjectValues);
    }
    return {};
  }

  YamlEvents events_;
  const YamlEvent* event_ = nullptr;
  std::string_view origin_;
  DocumentSink& sink_;
  Document root_;
  Document item_;
  bool root_is_list_ = false;
};

}  // namespace

Result<> ReadYamlStream(ByteSource& text, std::string_view origin, DocumentSink& sink, size_t first_line) {
  return YamlTreeBuilder(*WithoutNoise(text), origin, sink, first_line).ReadAll();
}

}  // namespace stowage
