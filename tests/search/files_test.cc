#include "rebalance/policy/prices.h"
#include "rebalance/saved/resume.h"
#include "rebalance/scenario.h"
#include "rebalance/search_plans.h"

namespace stowage::test {
namespace {

TEST(Prices, ReadsATableAsSpreadsheetsSaveIt) {
  for (const std::string_view text : {
           "m6i.large,0.096\np5,1234.5",
           "\xef\xbb\xbfInstance Type,Price\r\nm6i.large,0.096\r\n,\r\np5,1234.5\r\n",
           "type,price\rm6i.large,$0.096\rp5,\"$1,234.50\"\r",
           "Typ;Preis\nm6i.large;0,096 €\np5;1.234,50\xc2\xa0€\n",
           "sep=;\nm6i.large;0,096\np5;1 234,5\n",
           "type,price\nm6i.large,\"0,096\"\np5,\"1234,5\"\n",
           "Our prices,,,\nvCPUs\tx,Instance type,Monthly cost,Hourly cost\n2,m6i.large,70,0.096\n192,p5,9,1234.5\n",
           "API Name\tOn Demand Price\nm6i.large\t0.096\np5\t1234.5\n",
           "# Prices, by type\nm6i.large: 0.096\np5: '1234.5'\n",
           R"({"prices": {"m6i.large": 0.096, "p5": 1234.5}})",
       }) {
    EXPECT_EQ(ReadPrices(OpenMemory(text), "prices").value_or(Prices()), (Prices{{"m6i.large", 0.096}, {"p5", 1234.5}}))
        << text;
  }
}

TEST(Prices, RefusesWhatItWouldHaveToGuess) {
  for (const auto& [text, message] : std::initializer_list<std::pair<std::string_view, std::string_view>>{
           {"type,price\na,\"1,234\"", "prices:2: \"1,234\" is not a price"},
           {"type,price\na,0,096", "prices:2: has more than 2 cells"},
           {"a,1\na,2", "gives a a second price"},
           {"a,1 2", "is not a price"},
           {"a,-1", "is not a price"},
           {"a,1\nb,", "is not a price"},
           {"type,monthly cost\na,70", "no column holds the price of an hour"},
           {"type,spot price,list price\na,1,2", "several columns"},
           {"a,\"1", "never closed"},
           {"a: free", "is not a price"},
           {"type,price", "holds no prices"},
       }) {
    EXPECT_THAT(ErrorOf(ReadPrices(OpenMemory(text), "prices")), testing::HasSubstr(message));
  }
}

class SavedShrink : public testing::Test {
 protected:
  static std::string Manifests(std::string_view uids = "one") {
    std::string manifests = Ballast(1, "keep");
    for (const char* node : {"a", "b", "keep"})
      manifests += TenCores(node).Metadata(fmt::format("uid: {}-{}", uids, node));
    for (const auto& [pod, node] : {std::pair("x-0", "a"), {"y-0", "a"}, {"z-0", "b"}})
      manifests += Replica(pod, 10, node).Metadata(fmt::format("uid: uid-{}", pod)).Status("phase: Running");
    return manifests;
  }

  static std::string Save() {
    TestCluster cluster(Manifests());
    ShrinkArgs args;
    args.iterations = 500;
    args.may_cordon = true;
    const Policy policy =
        PolicyForSearch(Unwrap(PolicyOf(Running("RemoveDuplicates", "", "ignorePvcPods: true"))), args);
    const Plan plan = Unwrap(PlanSearch(cluster.engine(), policy, {}));
    return FormatSavedPlan(Unwrap(SavePlan("shrink", plan, policy, cluster.cluster(), TestNow())));
  }

  static Result<ResumedPlan> Resume(const std::string& text, const std::string& manifests) {
    STOWAGE_ASSIGN(const SavedPlan saved, ReadSavedPlan(OpenMemory(text), "plan"));
    STOWAGE_TRY(saved.CheckAppliable());
    STOWAGE_ASSIGN(const Policy policy, saved.ReadItsPolicy());
    TestCluster cluster(manifests);
    return ResumePlan(saved, cluster.scheduler(), policy, TestNow());
  }

  std::string Without(std::string_view word) const {
    const size_t at = text_.find(word);
    return text_.substr(0, text_.rfind('\n', at)) + text_.substr(text_.find('\n', at));
  }

  std::string With(std::string_view word, std::string_view other) const {
    return std::string(text_).replace(text_.find(word), word.size(), other);
  }

  const std::string text_ = Save();
};

TEST_F(SavedShrink, KeepsOnlyWhatStillServesANode) {
  const struct {
    std::string_view name;
    std::string text, more;
    Names cordons;
    size_t moves;
  } cases[] = {
      {"as saved", text_, "", {"a", "b"}, 3},
      {"a move struck", Without("default/x-0"), "", {"b"}, 1},
      {"a node struck", Without("node: \"b\""), "", {"a"}, 2},
      {"a pod has come", text_, Replica("new-0", 1, "b"), {"a"}, 2},
      {"a pod has moved already", text_, Replica("x-0", 10, "keep").Metadata("uid: other"), {"a", "b"}, 2},
      {"the plan's policy protects a pod",
       text_,
       Replica("z-0", 10, "b").Metadata("uid: uid-z-0").Claim("data"),
       {"a"},
       2},
      {"a node was made anew", text_, TenCores("b").Metadata("uid: other"), {"a"}, 2},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.name);
    const ResumedPlan resumed = Unwrap(Resume(c.text, Manifests() + c.more));
    EXPECT_EQ(resumed.plan.cordons, c.cordons);
    EXPECT_EQ(resumed.plan.moves.size(), c.moves);
  }
}

TEST_F(SavedShrink, IsRefusedWhenDamagedOrOfAnotherCluster) {
  using testing::HasSubstr;
  EXPECT_THAT(ErrorOf(Resume(text_, Manifests("two"))), HasSubstr("another cluster"));
  EXPECT_THAT(ErrorOf(Resume(With("stowage/v1", "stowage/v2"), Manifests())), HasSubstr("apiVersion"));
  EXPECT_THAT(ErrorOf(Resume(With("ignorePvcPods: true", "ignorePvcPods: false"), Manifests())),
              HasSubstr("was changed"));
  EXPECT_THAT(ErrorOf(Resume(With("wave:", "wav:"), Manifests())), HasSubstr("damaged"));
  for (size_t size = 0; size + 1 < text_.size(); ++size)
    EXPECT_FALSE(ReadSavedPlan(OpenMemory(std::string_view(text_).substr(0, size)), "plan")) << size;
}

}  // namespace
}  // namespace stowage::test
