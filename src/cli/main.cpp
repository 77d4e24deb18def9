#include "cli/commands.hpp"

int main(int argc, char** argv) { return carom::run_command_line(argc, argv); }
