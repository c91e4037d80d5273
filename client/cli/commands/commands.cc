#include "client/cli/commands/command.h"

namespace gpugraph::cli {

// Each is defined in the file of its command's name.
std::unique_ptr<Command> NewDiagnose();
std::unique_ptr<Command> NewRun();
std::unique_ptr<Command> NewRecord();
std::unique_ptr<Command> NewReplay();
std::unique_ptr<Command> NewShow();
std::unique_ptr<Command> NewCheck();
std::unique_ptr<Command> NewDiff();
std::unique_ptr<Command> NewDraw();
std::unique_ptr<Command> NewView();
std::unique_ptr<Command> NewProfile();
std::unique_ptr<Command> NewMemory();
std::unique_ptr<Command> NewList();
std::unique_ptr<Command> NewWatch();
std::unique_ptr<Command> NewUpload();
std::unique_ptr<Command> NewDelete();
std::unique_ptr<Command> NewDevices();
std::unique_ptr<Command> NewSelect();
std::unique_ptr<Command> NewDoctor();

std::vector<std::unique_ptr<Command>> AllCommands() {
  std::vector<std::unique_ptr<Command>> commands;
  for (const auto make : {
           NewDiagnose,
           NewRun,
           NewRecord,
           NewReplay,
           NewShow,
           NewCheck,
           NewDiff,
           NewDraw,
           NewView,
           NewProfile,
           NewMemory,
           NewList,
           NewWatch,
           NewUpload,
           NewDelete,
           NewDevices,
           NewSelect,
           NewDoctor,
       }) {
    commands.push_back(make());
  }
  return commands;
}

}  // namespace gpugraph::cli
