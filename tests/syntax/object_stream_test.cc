#include <zlib.h>

#include "support/test_cluster.h"
#include "syntax/limits.h"

namespace stowage::test {
namespace {

using testing::HasSubstr;

constexpr std::string_view kJsonNode =
    R"({"apiVersion": "v1", "kind": "Node", "metadata": {"name": "a"}, "status": {"allocatable": {"cpu": "2"}}})";
constexpr std::string_view kJsonPod =
    R"({"kind": "Pod", "metadata": {"name": "p", "annotations": {"x": "]}\"items\": [\\"}},
  "spec": {"containers": [{"resources": {"requests": {"cpu": 0.5}}}]}})";
constexpr std::string_view kYamlPair = R"(kind: Node
metadata: {name: a}
status: {allocatable: {cpu: "2"}}
---
kind: Pod
metadata:
  name: p
spec:
  containers:
  - resources: {requests: {cpu: 500m}}
)";

std::string JsonList() { return fmt::format(R"({{"items": [{}, {}], "kind": "List"}})", kJsonNode, kJsonPod); }

std::string Gzipped(std::string text) {
  z_stream stream{};
  deflateInit2(&stream, Z_BEST_COMPRESSION, Z_DEFLATED, MAX_WBITS + 16, 8, Z_DEFAULT_STRATEGY);
  std::string packed(deflateBound(&stream, text.size()), '\0');
  stream.next_in = reinterpret_cast<Bytef*>(text.data());
  stream.avail_in = static_cast<uInt>(text.size());
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = static_cast<uInt>(packed.size());
  deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

std::string Utf16(std::string_view ascii, bool big_endian) {
  std::string wide = big_endian ? "\xfe\xff" : "\xff\xfe";
  for (const char c : ascii) wide += big_endian ? std::string{'\0', c} : std::string{c, '\0'};
  return wide;
}

std::string WithCrlf(std::string_view text) {
  std::string converted;
  for (const char c : text) converted += c == '\n' ? "\r\n" : std::string(1, c);
  return converted;
}

std::string Summary(std::string_view text) {
  const Result<LoadedSnapshot> loaded = Load(text);
  if (!loaded) return loaded.error().message;
  std::string summary;
  for (const Node& node : loaded->snapshot.nodes)
    summary += fmt::format("{}={} ", node.meta.name, node.allocatable.Amount(kCpu));
  for (const Pod& pod : loaded->snapshot.pods)
    summary += fmt::format("{}={} ", pod.meta.Key(), PodRequests(*pod.spec).Amount(kCpu));
  return summary;
}

TEST(ObjectStream, GivesOneAnswerHoweverTheFileWasSaved) {
  const std::string yaml(kYamlPair);
  const std::string mark = "\xef\xbb\xbf";
  const std::pair<const char*, std::string> cases[] = {
      {"JSON List", JsonList()},
      {"JSON Lines", fmt::format("{}\n{}\n", kJsonNode, kJsonPod)},
      {"JSON array", fmt::format("[{}, {}]", kJsonNode, kJsonPod)},
      {"JSON documents with separators", fmt::format("{}\n---\n# next\n{}", kJsonNode, kJsonPod)},
      {"JSON, then YAML", fmt::format("{}\n---\n# next\n{}", kJsonNode, yaml.substr(yaml.find("kind: Pod")))},
      {"a JSON file joined to a YAML file", fmt::format("{}\n{}", kJsonNode, yaml.substr(yaml.find("kind: Pod")))},
      {"a warning between JSON files", fmt::format("{}\nWarning: v1 Endpoints is deprecated\n{}", kJsonNode, kJsonPod)},
      {"a List within a List", fmt::format(R"({{"kind": "List", "items": [{}]}})", JsonList())},
      {"typed lists, kind last",
       fmt::format(R"({{"items": [{{"metadata": {{"name": "a"}}, "status": {{"capacity": {{"cpu": 2}}}}}}],
          "kind": "NodeList"}} {{"kind": "PodList", "items": null}} {})",
                   kJsonPod)},
      {"cluster-info dump",
       fmt::format("{}\n==== START logs for x ====\n{{ oops\n==== END logs for x ====\n{}", kJsonNode, kJsonPod)},
      {"YAML", yaml},
      {"YAML List", fmt::format("items:\n- {}\n- {}\nkind: List\n", kJsonNode, kJsonPod)},
      {"helm template", "---\n# Source: a.yaml\n---\n---\nkind: Secret\n---\n" + yaml + "...\n---\n{}\n"},
      {"helm pulling a chart", "Pulled: example.com/a:1\nDigest: sha256:0\n---\n" + yaml},
      {"byte order mark", mark + JsonList()},
      {"joined files with marks", mark + "kind: Secret\n" + mark + "---\n" + yaml},
      {"CRLF", WithCrlf(yaml)},
      {"UTF-16 from PowerShell", Utf16(WithCrlf(JsonList()), false)},
      {"big-endian UTF-16", Utf16(yaml, true)},
      {"gzip", Gzipped(JsonList())},
      {"joined gzip files", Gzipped(std::string(kJsonNode)) + Gzipped(std::string(kJsonPod))},
      {"kubectl's warnings", "Warning: v1 Endpoints is deprecated\nW0101 10:00:00.1 7 x.go:1] slow\n" + JsonList()},
      {"a notice of several lines",
       "W0101 10:00:00.1 7 gcp.go:1] WARNING: the plugin is deprecated\nTo learn more, consult https://example.com\n" +
           JsonList()},
      {"a coloured warning", "\x1b[33;1mWarning:\x1b[0m v1 Endpoints is deprecated\n" + yaml},
      {"PowerShell's error record",
       "kubectl : Warning: deprecated\r\nAt line:1 char:1\r\n+ kubectl get\r\n    + CategoryInfo : NotSpecified\r\n "
       "\r\n" +
           yaml},
      {"helm's log lines",
       "coalesce.go:286: warning: cannot overwrite: a\nlevel=WARN msg=\"a: b\"\n---\n" + yaml + "Warning: a: b\n"},
      {"cluster-info dump as YAML",
       "kind: Secret\n==== START logs for x ====\nerror: \xff: {\nno newline==== END logs for x ====\n---\n" + yaml},
      {"a log that does not end its line",
       fmt::format("{}\n==== START logs for x ====\n{{}}\nend==== END logs for x ====\n{}", kJsonNode, kJsonPod)},
      {"a very long line", fmt::format("kind: Secret\ndata: {}\n---\n{}", std::string(300'000, 'x'), yaml)},
      {"a later object replaces an earlier", MakeNode("a", "cpu: 9") + MakePod("p", "cpu: 9") + ("---\n" + yaml)},
      {"a custom resource called Node",
       yaml + "---\n{apiVersion: longhorn.io/v1beta2, kind: Node, metadata: {name: b}}"},
      {"anchors and merge keys", R"(kind: List
items:
- {kind: Secret, data: &small {cpu: 500m}, base: &base {kind: Node, metadata: {name: wrong}}}
- {<<: [*base], metadata: {name: a}, status: {allocatable: {<<: *small, cpu: 2}}}
- {kind: Pod, metadata: {name: p, labels: ~, namespace: ""}, spec: {tolerations: {}, containers: [{resources: {requests: *small}}]}}
)"},
  };
  for (const auto& [name, text] : cases) EXPECT_EQ(Summary(text), "a=2000 default/p=500 ") << name;
}

TEST(ObjectStream, StreamsListsLargerThanItsBuffer) {
  std::string list = R"({"kind": "NodeList", "items": [)";
  for (int i = 0; i < 3000; ++i) {
    list += fmt::format(R"({}{{"metadata": {{"name": "n{}"}}, "x": "{}\\\"]"}})", i == 0 ? "" : ",\n", i,
                        std::string(i % 400, '['));
  }
  EXPECT_EQ(Unwrap(Load(list + "]}")).snapshot.nodes.size(), 3000U);
  EXPECT_THAT(ErrorOf(Load(list + ",\n{\"metadata\": {\"name\": []}}]}")), HasSubstr("input:3001: "));
}

TEST(ObjectStream, ACutOffFileIsNeverASmallerCluster) {
  for (const std::string& whole : {JsonList(), Gzipped(JsonList())}) {
    for (size_t size = 1; size < whole.size(); ++size) EXPECT_FALSE(Load(whole.substr(0, size))) << "cut at " << size;
  }
  EXPECT_THAT(ErrorOf(Load(fmt::format("apiVersion: v1\nitems:\n- {}\n", kJsonNode))), HasSubstr("may be cut off"));
  for (const std::string_view data : {kJsonNode, kYamlPair}) {
    EXPECT_THAT(ErrorOf(Load(fmt::format("{}\n==== START logs for x ====\nstarting", data))), HasSubstr("cut off"));
  }
  EXPECT_THAT(ErrorOf(Load(R"({"kind": "PodList", "metadata": {"continue": "x"}, "items": []})")),
              HasSubstr("one page"));
}

TEST(ObjectStream, SaysWhereAndWhatIsWrong) {
  const std::pair<std::string, const char*> cases[] = {
      {"kind: Pod\nmetadata: {name: p}\nspec:\n  containers:\n  - resources: {requests: {memory: 1GB}}\n",
       "input:5: Pod default/p: spec.containers[0].resources.requests.memory: \"1GB\" is not a quantity; write one "
       "like"},
      {MakePod("p", "cpus: 1"), "did you mean \"cpu\"?"},
      {MakePod("p", "cpu: -1"), "is negative"},
      {MakePod("p").Spec("tolerations: [{operator: exists}]"), "did you mean \"Exists\"?"},
      {MakePod("p").Spec("nodeSelector: [a]"), "spec.nodeSelector: expected an object"},
      {"kind: Pod\nmetadata: {name: p}\n", "spec: is missing"},
      {"metadata: {name: p}\n", "kind: is missing"},
      {"apiVersion: apps/v1\nkind: deployment\n", "did you mean \"Deployment\"?"},
      {"kind: Node\nmetadata: {name: a}\nkind: Pod\n", "input:3: kind: the key appears twice"},
      {"kind: Pod\n  metadata: x\n", "input:2:11: not valid YAML"},
      {"kind: Pod\nmetadata:\n  name: {{ .Name }}\n", "render it first"},
      {"kind: Pod\nmetadata:\n\tname: p\n", "indent with spaces"},
      {"```yaml\nkind: Pod\n```\n", "code fence"},
      {"kind:\xc2\xa0Pod\n", "no-break space"},
      {"kind: Ｐｏｄ\n", "is not a kind"},
      {"kind: *nowhere\n", "has no anchor"},
      {R"({"kind": "Node", "spec": {"x": tru}})", "not valid JSON"},
      {std::string(kJsonNode) + "\n---\nkind: Pod\n  metadata: x\n", "input:4:11: not valid YAML"},
      {std::string(kJsonNode) + "\nError from server (Forbidden): pods is forbidden\n",
       "input:2: holds an error from kubectl"},
      {"Unable to connect to the server: EOF\n" + std::string(kYamlPair), "not the whole cluster"},
      {std::string(kYamlPair) + "error: the server doesn't have a resource type \"x\"\n", "not the whole cluster"},
      {"NAME: web\nLAST DEPLOYED: now\nMANIFEST:\n---\nkind: Secret\n", "use the output of helm template"},
      {R"({"api_version": "v1", "kind": "Node", "metadata": {"name": "a"}})", "Python's spelling"},
      {MakePod("p").Spec("initContainers: [{restartPolicy: always}]"), "did you mean \"Always\"?"},
      {"{\"kind\": \"Node\",\n\"spec\": {\n\"x\": NaN}}", "input:3: not valid JSON: syntax error"},
      {fmt::format("{{\n\"items\": [\n{}\n],\n\"kind\": \"List\",}}", kJsonNode),
       "input:5: not valid JSON: remove the comma before }"},
      {"NAME   READY\nweb-1  1/1\n", "expected a Kubernetes object"},
      {"Error from server (Forbidden): nodes is forbidden\n" + JsonList(), "not the whole cluster"},
  };
  for (const auto& [text, expected] : cases) EXPECT_THAT(ErrorOf(Load(text)), HasSubstr(expected)) << text;
}

TEST(ObjectStream, RefusesWhatIsPastALimit) {
  std::string alias_bomb = "a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n";
  for (int i = 1; i < 12; ++i)
    alias_bomb += fmt::format("a{0}: &a{0} [*a{1}, *a{1}, *a{1}, *a{1}, *a{1}, *a{1}]\n", i, i - 1);
  const std::string deep = std::string(5000, '[') + std::string(5000, ']');
  const std::string megabyte = Gzipped(std::string(limits::kMiB, ' '));
  std::string gzip_bomb = Gzipped(std::string(kJsonNode));
  for (int i = 0; i < 400; ++i) gzip_bomb += megabyte;
  const std::string cases[] = {
      alias_bomb,
      "a: " + deep,
      R"({"a": )" + deep + "}",
      gzip_bomb,
      R"({"a": ")" + std::string(limits::kObjectBytes, 'x') + "\"}",
      MakeObject("Deployment", "d", "spec: {replicas: 2000000000, template: {spec: {containers: [{}]}}}"),
  };
  for (const std::string& text : cases) EXPECT_THAT(ErrorOf(Load(text)), HasSubstr("limit")) << text.substr(0, 40);
}

}  // namespace
}  // namespace stowage::test
