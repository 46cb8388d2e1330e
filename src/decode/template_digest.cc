#include "decode/template_digest.h"

#include <algorithm>
#include <cctype>
#include <charconv>

#include "base/hash.h"
#include "base/text.h"

namespace stowage {
namespace {

constexpr std::string_view kDigestAnnotation = "stowage/template-digest";
constexpr std::string_view kAppliedReplicasAnnotation = "stowage/applied-replicas";
constexpr std::string_view kRestartedAtAnnotation = "kubectl.kubernetes.io/restartedAt";
constexpr int kHexadecimal = 16;

struct ServerDefault {
  std::string_view key;
  std::string_view value;
  std::string_view holder;  // Empty for any.
};

// Values that are stored just as their absence is.
constexpr ServerDefault kServerDefaults[] = {
    {"restartPolicy", "Always", "spec"},
    {"dnsPolicy", "ClusterFirst"},
    {"schedulerName", "default-scheduler"},
    {"terminationGracePeriodSeconds", "30", "spec"},
    {"terminationMessagePath", "/dev/termination-log"},
    {"terminationMessagePolicy", "File"},
    {"protocol", "TCP"},
    {"hostPort", "0"},
    {"initialDelaySeconds", "0"},
    {"timeoutSeconds", "1"},
    {"periodSeconds", "10"},
    {"successThreshold", "1"},
    {"failureThreshold", "3"},
    {"scheme", "HTTP"},
    {"path", "/", "httpGet"},
    {"apiVersion", "v1", "fieldRef"},
    {"divisor", "0"},
    {"defaultMode", "420"},
    {"expirationSeconds", "3600"},
    {"volumeMode", "Filesystem"},
    {"iscsiInterface", "default"},
    {"readOnly", "false"},
    {"hostNetwork", "false"},
    {"hostPID", "false"},
    {"hostIPC", "false"},
    {"stdin", "false"},
    {"stdinOnce", "false"},
    {"tty", "false"},
};

// Objects that are stored alike whether they are empty or absent.
constexpr std::string_view kAlwaysPresent[] = {"metadata",  "labels",   "annotations", "nodeSelector", "matchLabels",
                                               "resources", "requests", "limits",      "overhead",     "emptyDir"};
// Their keys are the user's, and an empty value is a value.
constexpr std::string_view kTextMaps[] = {"labels", "annotations", "nodeSelector", "matchLabels", "volumeAttributes"};
// What controllers and kubectl add to a template.
constexpr std::string_view kAddedKeys[] = {kTemplateHashLabel,
                                           "controller-uid",
                                           "job-name",
                                           "batch.kubernetes.io/controller-uid",
                                           "batch.kubernetes.io/job-name",
                                           kRestartedAtAnnotation};

// Snapshots store digests, so this must give the same in every build, which std::hash need not.
uint64_t StableHash(uint64_t seed, std::string_view text) {
  constexpr uint64_t kFnvPrime = 0x100000001b3;
  uint64_t hash = text.size();
  for (const char byte : text) hash = (hash ^ static_cast<unsigned char>(byte)) * kFnvPrime;
  return MixHash(seed, hash);
}

// Looks a key up without counting it as read, so that a snapshot does not keep it.
std::optional<Field> PeekMember(Field object, std::string_view key) {
  for (const Field member : object.Peek()) {
    if (member.key() == key) return member;
  }
  return std::nullopt;
}

std::string_view PeekText(Field object, std::string_view key) {
  const std::optional<Field> member = PeekMember(object, key);
  return member && !member->IsContainer() ? member->Text() : "";
}

std::string_view DefaultPullPolicy(std::string_view image) {
  const size_t digest = image.find('@');
  const std::string_view named = image.substr(0, digest);
  const std::string_view last = named.substr(named.rfind('/') + 1);
  const bool is_tagged = last.find(':') != std::string_view::npos;
  return last.ends_with(":latest") || (!is_tagged && digest == std::string_view::npos) ? "Always" : "IfNotPresent";
}

// YAML has several spellings of one number or boolean.
std::string CanonicalText(Field scalar) {
  constexpr int kOctal = 8;
  const std::string_view text = scalar.Text();
  if (!scalar.Is(Document::Type::kPlain)) return std::string(text);
  if (text == "True" || text == "yes") return "true";
  if (text == "False" || text == "no") return "false";
  int64_t number = 0;
  const char* last = text.data() + text.size();
  const bool is_octal =
      text.starts_with('0') &&
      std::from_chars(text.data() + (text.starts_with("0o") ? 2 : 0), last, number, kOctal).ptr == last;
  return is_octal ? std::to_string(number) : std::string(text);
}

uint64_t DigestOfScalar(Field scalar, uint64_t place) {
  const Field holder = scalar.Parent();
  const std::string_view key = scalar.key();
  if (Contains(kTextMaps, holder.key())) return Contains(kAddedKeys, key) ? 0 : StableHash(place, scalar.Text());
  const std::string text = CanonicalText(scalar);
  if (key.empty()) return StableHash(place, text);
  const auto is_default = [&](const ServerDefault& each) {
    return each.key == key && each.value == text && (each.holder.empty() || each.holder == holder.key());
  };
  if (text.empty() || key.starts_with('$') || std::ranges::any_of(kServerDefaults, is_default)) return 0;
  if (key == "imagePullPolicy" && text == DefaultPullPolicy(PeekText(holder, "image"))) return 0;
  if (key == "serviceAccount" && !PeekText(holder, "serviceAccountName").empty()) return 0;
  const bool is_quantity = holder.key() == "requests" || holder.key() == "limits" || holder.key() == "overhead" ||
                           key == "sizeLimit" || key == "divisor";
  const std::optional<Quantity> quantity = is_quantity ? Quantity::Parse(text) : std::nullopt;
  return quantity ? MixHash(place, quantity->RoundedUpToMillis().hash()) : StableHash(place, text);
}

// A sum over the values, each hashed with its place, so the order of keys does not matter.
// NOLINTNEXTLINE(misc-no-recursion): the parsers limit the depth.
uint64_t DigestOfValue(Field value, uint64_t place) {
  if (!value) return 0;
  if (!value.IsContainer()) return DigestOfScalar(value, place);
  const bool is_list = value.Is(Document::Type::kArray);
  const bool is_implied = is_list || Contains(kAlwaysPresent, value.key()) ||
                          (value.key() == "securityContext" && value.Parent().key() == "spec");
  uint64_t sum = is_implied ? 0 : MixHash(place, 0);
  uint64_t position = 0;
  for (const Field child : value.Peek()) {
    const std::string_view key = child.key() == "serviceAccount" ? "serviceAccountName" : child.key();
    sum += DigestOfValue(child, is_list ? MixHash(place, ++position) : StableHash(place, key));
  }
  return sum;
}

Document::Ref FindOrAddObject(Document& document, Document::Ref parent, std::string_view key) {
  for (Document::Ref child = document[parent].first_child; child != Document::kNone; child = document[child].next) {
    if (document[child].key == key) return child;
  }
  return document.Add(parent, Document::Type::kObject, key);
}

}  // namespace

TemplateDigest DecodeTemplateDigest(Field object, Field pod_template) {
  TemplateDigest digest{.restarted_at = pod_template["metadata"]["annotations"][kRestartedAtAnnotation].String()};
  const std::string_view stored = object["metadata"]["annotations"][kDigestAnnotation].Text();
  std::from_chars(stored.data(), stored.data() + stored.size(), digest.hash, kHexadecimal);
  if (stored.empty()) digest.hash = DigestOfValue(pod_template, 0);
  return digest;
}

bool DecodeAppliedReplicas(Field object) {
  constexpr std::string_view kKey = "\"replicas\":";
  const Field annotations = object["metadata"]["annotations"];
  if (annotations[kAppliedReplicasAnnotation].Bool()) return true;
  // No other key of that name holds a number, so the text need not be parsed.
  const std::string_view applied = PeekText(annotations, "kubectl.kubernetes.io/last-applied-configuration");
  for (size_t at = applied.find(kKey); at != std::string_view::npos; at = applied.find(kKey, at + 1)) {
    const std::string_view value = Trim(applied.substr(at + kKey.size()));
    if (!value.empty() && std::isdigit(static_cast<unsigned char>(value[0]))) return true;
  }
  return false;
}

std::optional<Document> WithDigestAnnotations(Field object, const Object& decoded) {
  const auto* revision = decoded.As<ControllerRevision>();
  const Workload* workload = revision ? &revision->workload : decoded.As<Workload>();
  if (!workload) return std::nullopt;
  Document copy = object.Copy();
  const Document::Ref annotations = FindOrAddObject(copy, FindOrAddObject(copy, 0, "metadata"), "annotations");
  const auto annotate = [&](std::string_view key, std::string_view value) {
    if (!object["metadata"]["annotations"][key]) copy.Add(annotations, Document::Type::kString, key, copy.Own(value));
  };
  annotate(kDigestAnnotation, fmt::format("{:x}", workload->digest.hash));
  if (workload->applied_replicas) annotate(kAppliedReplicasAnnotation, "true");
  return copy;
}

}  // namespace stowage
