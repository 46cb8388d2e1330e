#include "model/selector.h"

#include <gtest/gtest.h>

namespace stowage {
namespace {

TEST(Selector, MatchesAsKubectlDoes) {
  const Labels labels = {{"app", "web"}, {"generation", "7"}, {"blank", ""}};
  const struct {
    const char* text;
    bool matches;
  } cases[] = {{"", true},         {"app=web", true},       {"app==web", true},        {"app!=web", false},
               {"tier!=db", true}, {"app", true},           {"!app", false},           {"app in (db, web)", true},
               {"blank=", true},   {"generation>6", true},  {"generation<7", false},   {"app notin (web)", false},
               {"app>1", false},   {"app=web,tier", false}, {" app = web , !x ", true}};
  for (const auto& c : cases) {
    const Selector selector = Selector::Parse(c.text).value();
    EXPECT_EQ(selector.Matches(labels), c.matches) << c.text;
    EXPECT_EQ(Selector::Parse(selector.ToString()).value(), selector) << c.text;
  }
}

TEST(Selector, RefusesBrokenText) {
  for (const char* text : {"=web", "app in web", "app in (a", "app=a b", "app=web,", "a>b", "!a=b"}) {
    EXPECT_FALSE(Selector::Parse(text)) << text;
  }
}

TEST(Selector, AnEmptyNodeTermMatchesNothing) { EXPECT_FALSE(NodeSelectorTerm().Matches({.name = "a"})); }

}  // namespace
}  // namespace stowage
