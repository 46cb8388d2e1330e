#include "cli/command.h"

namespace stowage {

// Each is defined in the command's own file.
std::unique_ptr<Command> MakeStatusCommand();
std::unique_ptr<Command> MakeCheckCommand();
std::unique_ptr<Command> MakeDrillCommand();
std::unique_ptr<Command> MakeScheduleCommand();
std::unique_ptr<Command> MakeExplainCommand();
std::unique_ptr<Command> MakeRebalanceCommand();
std::unique_ptr<Command> MakeShrinkCommand();
std::unique_ptr<Command> MakeMakeRoomCommand();
std::unique_ptr<Command> MakeApplyCommand();
std::unique_ptr<Command> MakeOrderCommand();
std::unique_ptr<Command> MakeCapacityCommand();
std::unique_ptr<Command> MakeDeployCommand();
std::unique_ptr<Command> MakeRunCommand();
std::unique_ptr<Command> MakeSnapshotCommand();
std::unique_ptr<Command> MakeCompletionCommand();

Commands AllCommands() {
  Commands commands;
  const auto add = [&](std::string_view task, std::initializer_list<std::unique_ptr<Command> (*)()> makers) {
    for (const auto make : makers) commands.emplace_back(make())->task = task;
  };
  add("Look at a cluster", {MakeStatusCommand, MakeExplainCommand, MakeCapacityCommand, MakeOrderCommand});
  add("Try a change first", {MakeCheckCommand, MakeDrillCommand, MakeScheduleCommand, MakeDeployCommand});
  add("Move pods", {MakeShrinkCommand, MakeMakeRoomCommand, MakeRebalanceCommand, MakeApplyCommand});
  add("Run and set up", {MakeRunCommand, MakeSnapshotCommand, MakeCompletionCommand});
  return commands;
}

}  // namespace stowage
