#pragma once

namespace carom {

inline constexpr int exit_stopped = 75;

/// From now on, SIGINT, SIGTERM and SIGUSR1 ask the run to stop. If it is still being set up three seconds later, the
/// process ends with `exit_stopped`, since there is nothing to save.
void catch_stop_signals();

void mark_set_up_done();
bool stop_is_asked();

}  // namespace carom
