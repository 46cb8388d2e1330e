#include "cli/command_line.h"

int main(int argc, char** argv) { return stowage::RunCommandLine(std::span(argv, argc)); }
