#include "cli/command.h"

namespace stowage {

// Each is defined in the command's own file.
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
  for (const auto make : {
           MakeCheckCommand,
           MakeDrillCommand,
           MakeScheduleCommand,
           MakeExplainCommand,
           MakeRebalanceCommand,
           MakeShrinkCommand,
           MakeMakeRoomCommand,
           MakeApplyCommand,
           MakeOrderCommand,
           MakeCapacityCommand,
           MakeDeployCommand,
           MakeRunCommand,
           MakeSnapshotCommand,
           MakeCompletionCommand,
       }) {
    commands.push_back(make());
  }
  return commands;
}

}  // namespace stowage
