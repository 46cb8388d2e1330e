#include "base/text.h"
#include "cli/search_flags.h"
#include "schedule/pod_lookup.h"
#include "syntax/config_file.h"

namespace stowage {
namespace {

class MakeRoomCommand final : public Command {
 public:
  Usage Describe() override {
    return {"make-room",
            "Find the fewest moves after which pending pods fit, without preempting any",
            {"stowage make-room job/train -n ml", "stowage make-room ml/train-0 --predicted --save plan.yaml",
             "stowage make-room --workload train.yaml"},
            search_.FlagsAfter(search_.inputs.pods.FlagsAfter(
                                   {{"NAME", &names_, "...",
                                     "The pods or workloads to admit, as in job/train. Default: every pending pod"},
                                    {"--workload", &workload_, "FILE", "Add these manifests, and admit their pods"}},
                                   "pending pods"),
                               "the pods that move")};
  }

  Result<ExitStatus> Run() override {
    MakeRoomArgs args;
    STOWAGE_TRY(search_.Prepare(args));
    STOWAGE_ASSIGN(const std::vector<std::string> new_names, AddWorkloadFile());
    STOWAGE_ASSIGN(Engine* const engine, search_.ReadCluster());
    const Cluster& cluster = engine->cluster();
    const PodChoice& choice = search_.inputs.pods;
    if (names_.empty() && workload_.empty()) {
      STOWAGE_ASSIGN(args.scope, choice.ScopeIn(cluster));
    } else if (!choice.selector.empty()) {
      return Fail("--selector chooses pods, and so do names and --workload; give one of them");
    }
    const auto want = [&](PodId pod) {
      if (cluster.IsPending(pod)) args.pods.push_back(cluster.pod(pod).meta.Key());
    };
    for (const PodId id : new_names.empty() ? std::vector<PodId>() : cluster.AllPods()) {
      const Pod& pod = cluster.pod(id);
      if (Contains(new_names, pod.meta.Key()) || Contains(new_names, TopOwnerOf(pod, cluster.objects()).Key()))
        want(id);
    }
    if (!workload_.empty() && args.pods.empty())
      return Fail("--workload: {} adds no pod that waits for a node", workload_);
    for (const std::string& name : SeparateNames(cluster, names_, choice.Namespace())) {
      STOWAGE_ASSIGN(const std::vector<PodId> pods, LookUpPods(cluster, name, choice.Namespace()));
      const size_t before = args.pods.size();
      std::ranges::for_each(pods, want);
      if (args.pods.size() == before) return Fail("{} does not wait for a node, so it needs no room", name);
    }
    return search_.Search("make-room", std::move(args));
  }

 private:
  // Returns the keys of its objects.
  Result<std::vector<std::string>> AddWorkloadFile() {
    std::vector<std::string> keys;
    if (workload_.empty()) return keys;
    std::error_code unknown;
    if (workload_ == "-" || std::filesystem::is_fifo(workload_, unknown))
      return Fail("--workload: a pipe cannot be read twice; save the manifests in a file");
    STOWAGE_ASSIGN(const std::vector<Document> documents, ReadDocuments(workload_));
    const std::string_view ns = search_.inputs.pods.Namespace();
    for (const Document& document : documents) {
      const Field metadata = Field(document)["metadata"];
      keys.push_back(ObjectKey(metadata["namespace"].Text(ns.empty() ? "default" : ns), metadata["name"].Text()));
    }
    Inputs& inputs = search_.inputs;
    inputs.from_cluster = inputs.from_cluster || inputs.files.empty();
    inputs.files.push_back(workload_);
    return keys;
  }

  SearchFlags search_;
  std::vector<std::string> names_;
  std::string workload_;
};

}  // namespace

std::unique_ptr<Command> MakeMakeRoomCommand() { return std::make_unique<MakeRoomCommand>(); }

}  // namespace stowage
