#include "live/extenders/protocol.h"

#include <strings.h>

#include <algorithm>

#include "base/text.h"
#include "syntax/json_parser.h"
#include "syntax/json_writer.h"

namespace stowage::extender {
namespace {

// As Go reads JSON: whatever the case, and the last of several.
Field MemberOf(Field object, std::string_view key) {
  Field found = object[key];
  for (const Field member : object.Members()) {
    if (member.key().size() == key.size() && strncasecmp(member.key().data(), key.data(), key.size()) == 0)
      found = member;
  }
  return found;
}

// An extender's words end up in pods' conditions and events.
std::string Excerpt(std::string_view text) {
  constexpr size_t kLongest = 512;
  if (text.size() <= kLongest) return Printable(text);
  size_t end = kLongest;
  while (end > 0 && (static_cast<unsigned char>(text[end]) & 0xc0U) == 0x80) --end;  // Not within a character.
  return Printable(text.substr(0, end)) + "...";
}

// Gives `read` the reply, and returns what it makes of it unless the reply is faulty.
template <class Read>
auto ReadReply(std::string_view reply, Read read) -> decltype(read(std::declval<Field>())) {
  constexpr size_t kLevels = 5;  // Down to a node's name. Whole nodes would be too many values to keep.
  JsonParser parser;
  STOWAGE_ASSIGN(const Document* document, parser.ParseOutline(reply, "its reply", kLevels));
  const Field root(*document);
  const std::string_view error = root.Is(Document::Type::kObject) ? MemberOf(root, "Error").Text() : "";
  if (!error.empty()) return Fail("{}", Excerpt(error));
  auto result = read(root);
  if (const Result<> status = root.Status(); !status) return Fail("{}", Excerpt(status.error().message));
  return result;
}

JsonWriter& WriteWhole(JsonWriter& json, const Json& object) { return json.Raw(object ? *object : "{}"); }

}  // namespace

int64_t SaturatedSum(int64_t total, __int128_t more) {
  return static_cast<int64_t>(std::clamp<__int128_t>(total + more, INT64_MIN, INT64_MAX));
}

std::string NodesRequest(const Extender& extender, const Json& pod, const std::vector<Item>& nodes) {
  JsonWriter json;
  WriteWhole(json.BeginObject().Key("Pod"), pod);
  if (extender.caches_nodes) {
    json.Key("Nodes").Raw("null").BeginArray("NodeNames");
    for (const Item& node : nodes) json.Value(node.id);
    json.EndArray();
  } else {
    json.BeginObject("Nodes").Key("metadata").Raw("{}").BeginArray("items");
    for (const Item& node : nodes) WriteWhole(json, node.json);
    json.EndArray().EndObject().Key("NodeNames").Raw("null");
  }
  return json.EndObject().Take();
}

std::string PreemptRequest(const Extender& extender, const Json& pod, const std::vector<Candidate>& candidates) {
  const bool by_uid = extender.caches_nodes;
  JsonWriter json;
  WriteWhole(json.BeginObject().Key("Pod"), pod);
  json.Key(by_uid ? "NodeNameToVictims" : "NodeNameToMetaVictims").Raw("null");
  json.BeginObject(by_uid ? "NodeNameToMetaVictims" : "NodeNameToVictims");
  for (const Candidate& candidate : candidates) {
    json.BeginObject(candidate.node).BeginArray("Pods");
    for (const Item& victim : candidate.victims)
      by_uid ? json.BeginObject().Member("UID", victim.id).EndObject() : WriteWhole(json, victim.json);
    json.EndArray().Member("NumPDBViolations", candidate.broken_budgets).EndObject();
  }
  return json.EndObject().EndObject().Take();
}

std::string BindRequest(const ObjectMeta& pod, std::string_view node) {
  JsonWriter json;
  json.BeginObject().Member("PodName", pod.name).Member("PodNamespace", pod.ns).Member("PodUID", pod.uid);
  return json.Member("Node", node).EndObject().Take();
}

Result<Filtered> ReadFilterReply(const Extender& extender, std::string_view reply, const std::vector<Item>& offered) {
  return ReadReply(reply, [&](Field root) -> Result<Filtered> {
    struct Verdict {
      bool passes = false;
      std::string_view reason;
      bool is_unresolvable = false;
    };
    FlatMap<std::string_view, Verdict> verdicts;
    for (const Item& node : offered) verdicts.try_emplace(node.id);

    const bool by_name = extender.caches_nodes && MemberOf(root, "NodeNames");
    for (const Field node :
         (by_name ? MemberOf(root, "NodeNames") : MemberOf(MemberOf(root, "Nodes"), "items")).Items()) {
      const std::string_view name = (by_name ? node : MemberOf(MemberOf(node, "metadata"), "name")).Text();
      Verdict* verdict = FindOrNull(verdicts, name);
      if (!verdict) return Fail("it passed the node \"{}\", which it was not offered", Excerpt(name));
      verdict->passes = true;
    }
    for (const bool is_unresolvable : {false, true}) {
      for (const Field failure :
           MemberOf(root, is_unresolvable ? "FailedAndUnresolvableNodes" : "FailedNodes").Members()) {
        if (Verdict* verdict = FindOrNull(verdicts, failure.key()))
          *verdict = {verdict->passes, failure.Text(), is_unresolvable};
      }
    }
    Filtered filtered;
    for (const Item& node : offered) {
      const Verdict& verdict = verdicts.at(node.id);
      if (verdict.passes) {
        filtered.passed.push_back(node);
      } else {
        filtered.refused.push_back({node.id, Excerpt(verdict.reason), verdict.is_unresolvable});
      }
    }
    return filtered;
  });
}

Result<Scores> ReadPrioritizeReply(const Extender& extender, std::string_view reply) {
  return ReadReply(reply, [&](Field root) -> Result<Scores> {
    constexpr int kScale = 10;  // An extender scores to 10, and a plugin to 100.
    Scores scores;
    for (const Field entry : root.Items()) {
      const int64_t weighted =
          SaturatedSum(0, __int128_t{MemberOf(entry, "Score").Int().value_or(0)} * extender.weight);
      int64_t& total = scores[MemberOf(entry, "Host").String()];
      total = SaturatedSum(total, __int128_t{weighted} * kScale);
    }
    return scores;
  });
}

Result<std::vector<Candidate>> ReadPreemptReply(std::string_view reply) {
  return ReadReply(reply, [&](Field root) -> Result<std::vector<Candidate>> {
    std::vector<Candidate> candidates;
    for (const Field node : MemberOf(root, "NodeNameToMetaVictims").Members()) {
      candidates.push_back(
          {Excerpt(node.key()),
           DecodeEach(MemberOf(node, "Pods"), [](Field pod) { return Item{Excerpt(MemberOf(pod, "UID").Text())}; }),
           MemberOf(node, "NumPDBViolations").Int32().value_or(0)});
    }
    return candidates;
  });
}

Result<> ReadBindReply(std::string_view reply) {
  return ReadReply(reply, [](Field root) -> Result<> {
    MemberOf(root, "Error");  // Anything but an object or null is a fault.
    return {};
  });
}

}  // namespace stowage::extender
