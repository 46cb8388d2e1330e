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
            {"stowage make-room -f examples/cluster.yaml", "stowage make-room ml/train-0 --predicted --save plan.yaml",
             "stowage make-room --workload train.yaml"},
            search_.FlagsAfter(
                {{"POD", &names_, "NAMESPACE/NAME...", "The pods, or workloads, to admit. Default: every pending pod"},
                 {"--workload", &workload_, "FILE", "Add these manifests, and admit their pods"}})};
  }

  Result<ExitStatus> Run() override {
    MakeRoomArgs args;
    STOWAGE_TRY(search_.Prepare(args));
    STOWAGE_ASSIGN(const std::vector<std::string> new_names, AddWorkloadFile());
    STOWAGE_ASSIGN(Engine* const engine, search_.ReadCluster());
    const Cluster& cluster = engine->cluster();
    const PodsByName pending = names_.empty() && workload_.empty() ? PodsByName() : PendingByName(cluster);
    const auto want = [&](const std::string& name) {
      const std::vector<std::string>* pods = FindOrNull(pending, name);
      if (pods) args.pods.insert(args.pods.end(), pods->begin(), pods->end());
      return pods != nullptr;
    };
    for (const std::string& name : new_names) want(name);
    if (!workload_.empty() && args.pods.empty())
      return Fail("--workload: {} adds no pod that waits for a node", workload_);
    for (const std::string& name : names_) {
      if (want(name)) continue;
      STOWAGE_ASSIGN(const PodId pod, LookUpPod(cluster, name));
      if (!want(cluster.pod(pod).meta.Key())) return Fail("{} does not wait for a node, so it needs no room", name);
    }
    return search_.Search("make-room", std::move(args));
  }

 private:
  using PodsByName = FlatMap<std::string, std::vector<std::string>>;

  // Returns the keys of its objects.
  Result<std::vector<std::string>> AddWorkloadFile() {
    std::vector<std::string> keys;
    if (workload_.empty()) return keys;
    std::error_code unknown;
    if (workload_ == "-" || std::filesystem::is_fifo(workload_, unknown))
      return Fail("--workload: a pipe cannot be read twice; save the manifests in a file");
    STOWAGE_ASSIGN(const std::vector<Document> documents, ReadDocuments(workload_));
    for (const Document& document : documents) {
      const Field metadata = Field(document)["metadata"];
      keys.push_back(ObjectKey(metadata["namespace"].Text("default"), metadata["name"].Text()));
    }
    Inputs& inputs = search_.inputs;
    inputs.from_cluster = inputs.from_cluster || inputs.files.empty();
    inputs.files.push_back(workload_);
    return keys;
  }

  // A pod goes by its own key, and by those of its controller and of the Deployment above that.
  static PodsByName PendingByName(const Cluster& cluster) {
    PodsByName pods;
    for (const PodId id : cluster.AllPods()) {
      if (!cluster.IsPending(id)) continue;
      const ObjectMeta& meta = cluster.pod(id).meta;
      pods[meta.Key()].push_back(meta.Key());
      const OwnerReference* owner = meta.Controller();
      if (!owner) continue;
      pods[ObjectKey(meta.ns, owner->name)].push_back(meta.Key());
      const Workload* workload = cluster.objects().FindWorkload(owner->kind, meta.ns, owner->name);
      if (const OwnerReference* above = workload ? workload->meta.Controller() : nullptr)
        pods[ObjectKey(meta.ns, above->name)].push_back(meta.Key());
    }
    return pods;
  }

  SearchFlags search_;
  std::vector<std::string> names_;
  std::string workload_;
};

}  // namespace

std::unique_ptr<Command> MakeMakeRoomCommand() { return std::make_unique<MakeRoomCommand>(); }

}  // namespace stowage
