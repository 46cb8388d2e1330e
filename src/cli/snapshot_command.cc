#include "cli/cluster_source.h"
#include "cli/terminal.h"
#include "kube/snapshot.h"
#include "plugins/default_registry.h"

namespace stowage {
namespace {

class SnapshotCommand final : public Command {
 public:
  Usage Describe() override {
    std::vector<Flag> flags = cluster_.Flags();
    flags.push_back({"-o,--output", &output_, "", "Default: json", {"json", "yaml"}});
    return {"snapshot",
            "Save what Stowage reads of a cluster, and nothing else, for use with -f",
            {"stowage snapshot | gzip > cluster.json.gz"},
            flags};
  }

  Result<ExitStatus> Run() override {
    STOWAGE_ASSIGN(RestConfig rest_config, LoadRestConfig(cluster_));
    ApiServer server(std::move(rest_config));
    Output out = StandardOutput(Format::kJson);
    const SnapshotSyntax syntax = output_ == "yaml" ? SnapshotSyntax::kYaml : SnapshotSyntax::kJson;
    STOWAGE_ASSIGN(const std::vector<std::string> warnings,
                   WriteSnapshot(server, DefaultSchema(), syntax, [&](std::string_view text) { out.Verbatim(text); }));
    PrintWarnings(warnings);
    return ExitStatus::kAnswered;
  }

 private:
  ClusterSource cluster_;
  std::string output_;
};

}  // namespace

std::unique_ptr<Command> MakeSnapshotCommand() { return std::make_unique<SnapshotCommand>(); }

}  // namespace stowage
