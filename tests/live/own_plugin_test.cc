// A whole feature in one file: a plugin with a kind, an annotation, an allocation and a write of its own.

#include <gmock/gmock.h>

#include <map>

#include "live/test_daemon.h"
#include "support/test_cluster.h"

namespace stowage::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// A custom resource: so many pods at a time may run some program.
struct Licence {
  ObjectMeta meta;
  int64_t seats = 0;
  std::string last_granted;  // A controller confirms each seat here.
};

constexpr KindInfo kLicenceKind = {"example.com/v1", "Licence", "licences", true,
                                   [](Field object, ObjectMeta meta, const Schema& /*schema*/) -> Object {
                                     return Licence{std::move(meta), object["spec"]["seats"].Int(0).value_or(0),
                                                    object["status"]["granted"].String()};
                                   }};
constexpr std::string_view kLicenceAnnotation = "example.com/licence";

struct LicenceSeat final : Allocation::Part {
  explicit LicenceSeat(std::string key) : licence(std::move(key)) {}
  std::string licence;
};

struct SeatsTaken final : PlacementListener {
  explicit SeatsTaken(const Cluster& followed) : cluster(followed) {}
  void OnPlacement(PodId pod, NodeId /*node*/, int32_t delta) override {
    if (const auto* seat = PartOf<LicenceSeat>(cluster.AllocationOf(pod))) by_licence[seat->licence] += delta;
  }
  const Cluster& cluster;
  std::map<std::string, int64_t> by_licence;
};

class Licences final : public Plugin,
                       public PreEnqueuePlugin,
                       public FilterPlugin,
                       public ReservePlugin,
                       public PreBindPlugin {
 public:
  static constexpr std::string_view kName = "Licences";
  static PluginInputs Inputs() { return {.watches = {{&kLicenceKind}}, .annotations = {{kLicenceAnnotation}}}; }

  explicit Licences(const PluginContext& context) : cluster_(context.cluster) {}

  std::optional<std::string> PreEnqueue(const PodClass& pod) override {
    return pod.annotations.Has(kLicenceAnnotation) && !LicenceOf(pod) ? std::optional("its licence does not exist")
                                                                      : std::nullopt;
  }

  void Filter(const PodClass& pod, FeasibleNodes& feasible) override {
    const Licence* licence = LicenceOf(pod);
    if (licence && cluster_.index<SeatsTaken>().by_licence[licence->meta.Key()] >= licence->seats)
      feasible.RejectAll({"no seat is free", ResolvableBy::kPodRemoval});
  }

  void Reserve(const PodClass& pod, NodeId /*node*/, Allocation& allocation) override {
    if (const Licence* licence = LicenceOf(pod)) allocation.Set(LicenceSeat(licence->meta.Key()));
  }

  std::optional<PreBindWork> PreBind(PodId pod, NodeId /*node*/, const Allocation& allocation) override {
    const auto* seat = allocation.Find<LicenceSeat>();
    if (!seat) return std::nullopt;
    const std::string& name = cluster_.pod(pod).meta.name;
    const auto is_granted = [this, name, key = seat->licence]() -> Result<bool> {
      const auto* licence = cluster_.objects().Find<Licence>(key);
      if (!licence) return Fail("the licence was deleted");
      return licence->last_granted == name;
    };
    return PreBindWork{
        "taking a seat",
        {{&kLicenceKind, seat->licence, fmt::format(R"({{"status":{{"asked":"{}"}}}})", name), "status"}},
        is_granted,
        std::chrono::seconds(30)};
  }

 private:
  const Licence* LicenceOf(const PodClass& pod) const {
    return cluster_.objects().Find<Licence>(ObjectKey(pod.ns, pod.annotations.Value(kLicenceAnnotation)));
  }

  const Cluster& cluster_;
};

EngineOptions WithLicences() {
  EngineOptions options;
  options.registry.push_back(RegistrationOf<Licences>());
  return options;
}

class OwnPlugin : public testing::Test, public TestDaemon {
 protected:
  OwnPlugin() : TestDaemon(WithLicences()) {
    Set(MakeNode("n", 4));
    StartScheduling();
  }

  Object LicenceOf(int seats, std::string_view granted = "") {
    return Make("Licence", "cad", fmt::format("spec: {{seats: {}}}, status: {{granted: '{}'}}", seats, granted));
  }
  Object User(std::string_view name) {
    return Make("Pod", name, "spec: {containers: [{name: c}]}", "annotations: {example.com/licence: cad}");
  }
  std::vector<std::string> Writes() { return writer.AnswerAll(RequestPriority::kUrgent); }
  static std::string SeatRequest(std::string_view pod) {
    return fmt::format(R"(PATCH /apis/example.com/v1/namespaces/ns/licences/cad/status {{"status":{{"asked":"{}"}}}})",
                       pod);
  }
  void WaitOutBackoff() { Wait(std::chrono::seconds(11)); }
};

TEST_F(OwnPlugin, HasItsKindWatched) {
  EXPECT_THAT(runner.Kinds(), testing::Contains(testing::Field(&WatchSpec::kind, &kLicenceKind)));
}

TEST_F(OwnPlugin, WritesAndWaitsBeforeTheBind) {
  Set(User("a"));
  EXPECT_THAT(Writes(), IsEmpty());
  Set(LicenceOf(1));
  EXPECT_THAT(Writes(), ElementsAre(SeatRequest("a")));
  EXPECT_THAT(Writes(), IsEmpty());
  Set(LicenceOf(1, "a"));
  EXPECT_THAT(Writes(), ElementsAre(HasSubstr("/pods/a/binding")));
}

TEST_F(OwnPlugin, ItsKindWakesThePodsThatItRejectedAndOthersDoNot) {
  Set(LicenceOf(1));
  Set(User("a"));
  Set(User("b"));
  EXPECT_THAT(Writes(), ElementsAre(SeatRequest("a")));
  EXPECT_THAT(writer.AnswerAll(RequestPriority::kStatus),
              ElementsAre(AllOf(HasSubstr("/pods/b/"), HasSubstr("1 no seat is free"))));
  Set(Make("StorageClass", "s", ""));
  WaitOutBackoff();
  EXPECT_THAT(writer.AnswerAll(RequestPriority::kStatus), IsEmpty());
  Set(LicenceOf(2));
  EXPECT_THAT(Writes(), ElementsAre(SeatRequest("b")));
}

TEST_F(OwnPlugin, AFailedWriteOrATimeOutGivesTheSeatBack) {
  Set(LicenceOf(1));
  Set(User("a"));
  EXPECT_EQ(writer.Answer(RequestPriority::kUrgent, {409}), SeatRequest("a"));
  Wait();
  EXPECT_THAT(writer.AnswerAll(RequestPriority::kStatus), ElementsAre(HasSubstr("taking a seat: ")));
  WaitOutBackoff();
  EXPECT_THAT(Writes(), ElementsAre(SeatRequest("a")));
  Wait(std::chrono::seconds(30));
  EXPECT_THAT(writer.AnswerAll(RequestPriority::kStatus), ElementsAre(HasSubstr("taking a seat: timed out")));
  Set(User("b"));
  EXPECT_THAT(Writes(), ElementsAre(SeatRequest("b")));
}

TEST(OwnPluginOffline, ReadsItsKindFromFilesAndKeepsItsSeatsInACopy) {
  std::string text = MakeNode("n") + MakeObject("Licence", "default/cad", "spec: {seats: 2}");
  for (const char* name : {"a", "b", "c"}) text += MakePod(name).Metadata("annotations: {example.com/licence: cad}");
  TestCluster cluster(text, "", WithLicences());
  EXPECT_THAT(cluster.Schedule(), ElementsAre(testing::Key("a"), testing::Key("b")));
  {
    Trial trial(cluster.cluster());
    trial.Unplace(cluster.PodNamed("a"));
    EXPECT_EQ(cluster.Feasible("c"), Names{"n"});
  }
  EXPECT_EQ(cluster.Message("c"), "0/1 nodes are available: 1 no seat is free.");
  const auto copy = Unwrap(Engine::Make(cluster.engine().Copy()));
  EXPECT_EQ(copy->scheduler().Diagnose(*copy->cluster().FindPod("default/c")).Message(), cluster.Message("c"));
}

}  // namespace
}  // namespace stowage::test
