#include "support/test_cluster.h"
#include "syntax/config_file.h"
#include "syntax/json_writer.h"
#include "syntax/yaml_writer.h"

namespace stowage::test {
namespace {

TEST(JsonWriter, EscapesTextAndPlacesCommas) {
  JsonWriter json;
  json.BeginObject()
      .Member("a\"", "b\\\n")
      .ArrayMember("n", std::vector{1, 2})
      .Member("x", 0.5)
      .Member("ok", true)
      .EndObject();
  EXPECT_EQ(json.Take(), R"({"a\"":"b\\\u000a","n":[1,2],"x":0.5,"ok":true})");
}

TEST(JsonWriter, CopiesJustWhatWasRead) {
  const std::vector<Document> documents =
      Unwrap(ReadDocuments(OpenMemory("{a: {b: 1, secret: x}, c: 007, d: [2]}"), "input"));
  const Field root(documents.at(0));
  EXPECT_EQ(root["a"]["b"].Int(), 1);
  EXPECT_EQ(root["c"].Text(), "007");
  EXPECT_EQ(JsonWriter().ReadPartsOf(root).Take(), R"({"a":{"b":1},"c":"007"})");
}

TEST(YamlWriter, EscapesWhatYamlTakesForALineBreak) {
  const std::string json = JsonWriter().BeginObject().Member("a", "x\xc2\x85y\xe2\x80\xa8z\xc2\x9b").EndObject().Take();
  EXPECT_EQ(json, R"({"a":"x\u0085y\u2028z\u009b"})");
  EXPECT_EQ(Unwrap(JsonToYaml(json)), "a: \"x\\Ny\\Lz\\x9B\"\n");
}

TEST(YamlWriter, KeepsCharactersThatYamlForbids) {
  const std::string text("\0\x7f\xc2\x85\xef\xbf\xbe\xef\xbf\xbf\xef\xbb\xbf", 13);
  const std::string yaml = Unwrap(JsonToYaml(JsonWriter().BeginObject().Member("a", text).EndObject().Take()));
  EXPECT_EQ(Field(Unwrap(ReadDocuments(OpenMemory(yaml), "input")).at(0))["a"].Text(), text);
}

TEST(YamlWriter, QuotesTextThatYamlWouldReadAsSomethingElse) {
  EXPECT_EQ(Unwrap(JsonToYaml(R"({"a":["web","no","1.10","a: b",""],"b":{"c":2,"d":true},"e":[]})")),
            "a:\n- web\n- \"no\"\n- \"1.10\"\n- 'a: b'\n- \"\"\nb:\n  c: 2\n  d: true\ne: []\n");
}

}  // namespace
}  // namespace stowage::test
