#include "cli/workload_inputs.h"

#include <algorithm>
#include <filesystem>

#include "base/text.h"
#include "cli/terminal.h"
#include "controllers/workload_name.h"
#include "syntax/input_files.h"

namespace stowage {
namespace {

// As with -f, a later workload replaces an earlier one of its kind and name.
Result<std::vector<WorkloadTemplate>> ReadWorkloads(const std::vector<std::string>& paths, SnapshotBuilder& cluster) {
  std::vector<WorkloadTemplate> all;
  std::vector<std::string> warnings;
  for (const std::string& path : paths) {
    STOWAGE_ASSIGN(const std::vector<std::string> files, ListInputFiles(path));
    size_t found = 0;
    for (const std::string& file : files) {
      STOWAGE_ASSIGN(std::unique_ptr<ByteSource> bytes, OpenFile(file));
      STOWAGE_ASSIGN(std::vector<WorkloadTemplate> read,
                     ReadWorkloadTemplates(std::move(bytes), file == "-" ? "standard input" : file, cluster, warnings));
      found += read.size();
      for (WorkloadTemplate& each : read) {
        std::erase_if(all, [&](const WorkloadTemplate& earlier) { return earlier.Title() == each.Title(); });
        all.push_back(std::move(each));
      }
    }
    if (found == 0) return Fail("{}: holds no workload; give a Pod, Deployment, StatefulSet, Job or the like", path);
  }
  PrintWarnings(warnings);
  return all;
}

// Anything else stays a path, so that a missing file is reported as one.
bool NamesWorkload(const std::string& argument) {
  std::error_code unknown;
  const std::string extension = std::filesystem::path(argument).extension();
  constexpr std::string_view kOfFiles[] = {".yaml", ".yml", ".json", ".gz"};
  return argument != "-" && !argument.starts_with('/') && !argument.starts_with('.') &&
         !Contains(kOfFiles, extension) && !std::filesystem::exists(argument, unknown);
}

Result<WorkloadTemplate> StoredWorkload(const std::string& name, std::string_view ns, const ObjectStore& objects) {
  std::set<WorkloadName> known;
  for (const auto& [key, each] : objects.All<Workload>()) known.insert({each.meta.ns, each.meta.name, each.kind});
  STOWAGE_ASSIGN(const std::optional<WorkloadName> meant, MatchWorkloadName(name, ns, known));
  if (!meant)
    return Fail("--workload: {} is neither a file nor a workload of the cluster{}", name,
                SuggestWorkloadName(name, known));
  const Workload& workload = *objects.FindWorkload(meant->kind, meant->ns, meant->name);
  if (!workload.HasTemplate())
    return Fail("--workload: the input has no pod template for {}; give its manifest", meant->Title());
  return WorkloadTemplate{workload};
}

}  // namespace

std::vector<Flag> WorkloadInputs::FlagsAround(std::vector<Flag> own, std::string workload_help,
                                              std::string_view named) {
  own.insert(own.begin(), Flag{"--workload", &files, "FILE|NAME", std::move(workload_help)});
  own.push_back({"--pin-cpus", &pinning.pin_cpus, "", "Give each replica cores of its own"});
  own.push_back({"--share-base", &pinning.share_base, "N", "The pieces of one pinned core. Default: 100"});
  own.push_back({"--max-share", &pinning.max_share, "N", "The most cores of a node to share. Default: -1, for all"});
  own.push_back(common.pods.NamespaceFlag());
  return common.FlagsAfter(std::move(own), named);
}

Result<WorkloadInputs::Loaded> WorkloadInputs::Load() {
  if (Contains(files, "-") && Contains(common.files, "-")) {
    return Fail("-f and --workload both read standard input; give one of them a file");
  }
  STOWAGE_ASSIGN(const SchedulerConfig config, common.config.Read());
  STOWAGE_ASSIGN(SnapshotBuilder builder, common.Decode());
  std::vector<std::string> paths;
  std::vector<std::string> names;
  for (const std::string& each : files) (NamesWorkload(each) ? names : paths).push_back(each);
  STOWAGE_ASSIGN(std::vector<WorkloadTemplate> templates, ReadWorkloads(paths, builder));
  STOWAGE_ASSIGN(Snapshot snapshot, FinishSnapshot(std::move(builder)));
  for (const std::string& name : names) {
    STOWAGE_ASSIGN(templates.emplace_back(), StoredWorkload(name, common.pods.Namespace(), snapshot.objects));
  }
  for (WorkloadTemplate& workload_template : templates) STOWAGE_TRY(AdmitWorkloadTemplate(workload_template, snapshot));

  Loaded loaded;
  STOWAGE_TRY(pinning.ApplyTo(common.registry));
  STOWAGE_ASSIGN(loaded.engine, common.MakeEngine(std::move(snapshot), config));
  loaded.sharing = pinning.SharingIn(*loaded.engine);
  for (WorkloadTemplate& workload_template : templates) {
    STOWAGE_TRY(pinning.ApplyTo(workload_template, *loaded.engine));
    STOWAGE_ASSIGN(Replicas replicas, Replicas::Of(std::move(workload_template), loaded.engine->scheduler()));
    loaded.workloads.push_back(std::move(replicas));
  }
  return loaded;
}

}  // namespace stowage
