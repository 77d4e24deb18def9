#pragma once

namespace carom {

/// The `carom` command. It takes over the process's signals, and returns the exit status.
int run_command_line(int argc, char** argv);

}  // namespace carom
